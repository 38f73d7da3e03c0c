version: 2

sources:
  - name: feeds
    schema: raw
    tables:
$tables
