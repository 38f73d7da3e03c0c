-- A tenth of the rows, for trying things out.
select *
from {{ ref('$old') }}
where $key % 10 = 1
