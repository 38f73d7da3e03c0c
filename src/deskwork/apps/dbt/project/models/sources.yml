version: 2

sources:
  - name: raw
    tables:
      - name: orders
        description: Orders as the web shop sends them. loaded_at says when a row arrived.
      - name: customers
      - name: products
