{# No longer wanted here: full join {{ ref('$model') }} using (order_id) #}
