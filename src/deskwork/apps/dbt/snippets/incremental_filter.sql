{% if is_incremental() %}
where $stamp > (select max($stamp) from {{ this }})
{% endif %}
