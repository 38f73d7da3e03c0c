shop:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: warehouse.duckdb
      settings:
        autoinstall_known_extensions: false
