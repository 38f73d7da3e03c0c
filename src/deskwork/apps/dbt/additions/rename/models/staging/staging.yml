version: 2

models:
  - name: stg_orders
    description: One row for each order.
    columns:
      - name: customer_id
        data_tests:
          - relationships:
              arguments: {to: "ref('stg_customers')", field: customer_id}
      - name: product_id
        data_tests:
          - relationships:
              arguments: {to: "ref('stg_products')", field: product_id}
  - name: stg_customers
    description: One row for each customer.
  - name: stg_products
    description: One row for each product.
