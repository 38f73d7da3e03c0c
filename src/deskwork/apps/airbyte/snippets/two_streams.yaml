version: 7.0.0
type: DeclarativeSource
check: {type: CheckStream, stream_names: [customers]}
spec:
  type: Spec
  connection_specification:
    type: object
    required: [api_key]
    properties:
      api_key: {type: string, airbyte_secret: true}

definitions:
  requester:
    type: HttpRequester
    url_base: http://localhost:$port/v2
    authenticator:
      type: ApiKeyAuthenticator
      header: $header
      api_token: "{{ config.api_key }}"
  selector:
    type: RecordSelector
    extractor: {type: DpathExtractor, field_path: [$records]}
  paginator:
    type: DefaultPaginator
    page_token_option: {type: RequestOption, inject_into: request_parameter, field_name: $cursor}
    pagination_strategy:
      type: CursorPagination
      cursor_value: "{{ response.paging.$next }}"
      stop_condition: "{{ not response.paging.$next }}"

streams:
  - type: DeclarativeStream
    name: customers
    primary_key: id
    retriever:
      type: SimpleRetriever
      requester: {$$ref: "#/definitions/requester", path: /customers}
      record_selector: {$$ref: "#/definitions/selector"}
      paginator: {$$ref: "#/definitions/paginator"}
    schema_loader:
      type: InlineSchemaLoader
      schema:
        type: object
        properties: {id: {type: integer}, name: {type: string}, country: {type: [string, "null"]}}

  - type: DeclarativeStream
    name: invoices
    primary_key: id
    retriever:
      type: SimpleRetriever
      requester:
        $$ref: "#/definitions/requester"
        path: /invoices
        request_parameters: {status: all}
      record_selector: {$$ref: "#/definitions/selector"}
      paginator: {$$ref: "#/definitions/paginator"}
    schema_loader:
      type: InlineSchemaLoader
      schema:
        type: object
        properties: {id: {type: integer}, customer_id: {type: integer}, status: {type: string}}
