  - type: DeclarativeStream
    name: $name
    primary_key: id
    retriever:
      type: SimpleRetriever
      requester:
        $$ref: "#/definitions/requester"
        path: "/$parent/{{ stream_partition.parent }}/$child"
      record_selector: {$$ref: "#/definitions/selector"}
      paginator: {$$ref: "#/definitions/paginator"}
      partition_router:
        type: SubstreamPartitionRouter
        parent_stream_configs:
          - type: ParentStreamConfig
            stream: {$$ref: "#/streams/$position"}
            parent_key: id
            partition_field: parent
    transformations:
      - type: AddFields
        fields: [{path: [$link], value: "{{ stream_partition.parent }}"}]
    schema_loader:
      type: InlineSchemaLoader
      schema:
        type: object
        properties:
          id: {type: integer}
          $link: {type: integer}
          $text: {type: string}
          $number: {type: integer}
