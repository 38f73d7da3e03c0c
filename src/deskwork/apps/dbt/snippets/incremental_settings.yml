      fct_orders:
        +materialized: incremental
        +incremental_strategy: merge
        +unique_key: $key
