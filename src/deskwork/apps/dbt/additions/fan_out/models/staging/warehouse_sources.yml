version: 2

sources:
  - name: depot
    schema: raw
    tables:
      - name: parcels
        description: What the depot has sent out. Large orders travel in several parcels.
