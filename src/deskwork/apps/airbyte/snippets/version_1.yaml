version: 7.0.0
type: DeclarativeSource
check: {type: CheckStream, stream_names: [invoices]}
spec:
  type: Spec
  connection_specification:
    type: object
    required: [api_key]
    properties:
      api_key: {type: string, airbyte_secret: true}

definitions:
  paginator:
    type: DefaultPaginator
    page_token_option: {type: RequestOption, inject_into: request_parameter, field_name: $cursor}
    pagination_strategy:
      type: CursorPagination
      cursor_value: "{{ response.paging.$next }}"
      stop_condition: "{{ not response.paging.$next }}"

streams:
  - type: DeclarativeStream
    name: invoices
    primary_key: id
    retriever:
      type: SimpleRetriever
      requester:
        type: HttpRequester
        url_base: http://localhost:$port/v1
        path: /invoices
        request_parameters: {status: all}
        authenticator:
          type: BearerAuthenticator
          api_token: "{{ config.api_key }}"
      record_selector:
        type: RecordSelector
        extractor: {type: DpathExtractor, field_path: [invoices]}
      paginator: {$$ref: "#/definitions/paginator"}
    schema_loader:
      type: InlineSchemaLoader
      schema:
        type: object
        properties:
          id: {type: integer}
          customer_id: {type: integer}
          status: {type: string}
          total_cents: {type: integer}
          currency: {type: string}
