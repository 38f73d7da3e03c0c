select sum(euros) as revenue, $column
from {{ ref('$model') }}
left join {{ ref('int_counted_orders') }} using ($key)
group by all
