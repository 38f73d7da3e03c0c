# This desktop has no Docker. Its `docker compose` runs these two services as plain programs.
name: superset
services:
  db:
    image: postgres
    container_name: superset_db
  superset:
    image: apache/superset:3.1.1
    container_name: superset_app
    ports: ["8088:8088"]
