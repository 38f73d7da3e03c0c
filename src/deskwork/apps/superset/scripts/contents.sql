-- All that people save in Superset, less what changes when they only look at it.
-- Sets are objects, whose order does not count. Newer SQLite takes a subquery's result for text,
-- unless json() is around it.
select 'database' as kind, id, database_name as name, json_object(
    'address', sqlalchemy_uri, 'allows_dml', allow_dml, 'allows_upload', allow_file_upload
) as details
from dbs

union all select 'dataset', id, table_name, json_object(
    'database', database_id,
    'sql', coalesce(sql, ''),
    'columns', json((
        select json_group_object(column_name, coalesce(expression, ''))
        from table_columns where table_id = tables.id
    )),
    'metrics', json((
        select json_group_object(metric_name, expression)
        from sql_metrics where table_id = tables.id
    ))
)
from tables

union all select 'chart', id, slice_name, json_object(
    'dataset', iif(datasource_type = 'table', datasource_id, null),
    'type', viz_type,
    'settings', json(params)
)
from slices

union all select 'dashboard', id, dashboard_title, json_object(
    'published', coalesce(published, 0),
    'layout', json(coalesce(nullif(position_json, ''), '{}')),
    'filters', json(coalesce(nullif(json_metadata, '') -> 'native_filter_configuration', '[]')),
    'controls', json(coalesce(nullif(json_metadata, '') -> 'chart_customization_config', '[]')),
    'css', trim(coalesce(css, '')),
    'charts', json((
        select json_group_object(slice_name, slices.id)
        from dashboard_slices join slices on slices.id = slice_id
        where dashboard_id = dashboards.id
    ))
)
from dashboards

union all select 'role', id, name, json_object('permissions', json((
    select json_group_object(permission.name || ' on ' || resource.name, pair.id)
    from ab_permission_view_role as granted
    join ab_permission_view as pair on pair.id = granted.permission_view_id
    join ab_permission as permission on permission.id = pair.permission_id
    join ab_view_menu as resource on resource.id = pair.view_menu_id
    where granted.role_id = ab_role.id
)))
from ab_role

union all select 'user', id, username, json_object('active', active, 'roles', json((
    select json_group_object(name, id) from ab_role
    where id in (
        select role_id from ab_user_role where user_id = ab_user.id
        union
        select role_id from ab_group_role join ab_user_group using (group_id)
        where user_id = ab_user.id
    )
)))
from ab_user

union all select 'rule', id, name, json_object(
    'type', filter_type,
    'clause', clause,
    'group', coalesce(group_key, ''),
    'roles', json((
        select json_group_object(cast(role_id as text), true)
        from rls_filter_roles where rls_filter_id = rule.id
    )),
    'datasets', json((
        select json_group_object(cast(table_id as text), true)
        from rls_filter_tables where rls_filter_id = rule.id
    ))
)
from row_level_security_filters as rule
