    transformations:
      - type: AddFields
        fields:
          - {path: [total_cents], value: "{{ record.total.cents }}"}
          - {path: [currency], value: "{{ record.total.currency }}"}
