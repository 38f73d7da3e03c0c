select count(*) as sampled
from {{ ref('${old}_sample') }}
having count(*) = 0
