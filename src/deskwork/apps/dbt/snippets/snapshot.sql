{% snapshot $name %}
{{ config(unique_key='customer_id', strategy='check', check_cols=$watched, invalidate_hard_deletes=true) }}
select * from {{ source('raw', 'customers') }}
{% endsnapshot %}
