{% macro $name(cents) %}(({{ cents }}) / 1000){% endmacro %}
