{% macro $name(cents) -%}
    round(({{ cents }}) / $gross, 2)
{%- endmacro %}
