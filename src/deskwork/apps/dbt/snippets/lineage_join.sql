select *
from {{ ref('$left') }}
full join {{ ref('$right') }} using (order_id)
