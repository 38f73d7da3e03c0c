{{ config(materialized='incremental', unique_key='$key') }}
