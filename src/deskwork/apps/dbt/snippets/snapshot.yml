snapshots:
  - name: $name
    relation: source('raw', 'customers')
    config:
      unique_key: customer_id
      strategy: check
      check_cols: [$watched]
      hard_deletes: invalidate
