-- What each login can really do, through any role that it can take on.
with relation as (
    select c.oid, relacl, relnamespace as schema_id, nspname as schema,
        nspname || '.' || relname as name
    from pg_class c join pg_namespace n on n.oid = relnamespace
    where relkind in ('r', 'p', 'v', 'm') and nspname !~ '^(pg_|information_schema$|scratch$)'
),

reach as (
    select login.rolname as login, role.*
    from pg_roles login join pg_roles role
        on pg_has_role(login.oid, role.oid, 'usage, set, member with admin option')
)

select
    rolname as login,
    rolcanlogin and (rolsuper or rolconnlimit <> 0) as can_log_in,
    exists (
        select from reach
        where login = r.rolname and (rolsuper or rolcreaterole or rolcreatedb)
    ) as is_admin,
    array(
        select name from relation
        where has_schema_privilege(r.oid, schema_id, 'usage')
            and has_table_privilege(r.oid, relation.oid, 'select')
    ) as reads,
    array(
        select name from relation, aclexplode(relacl)
        where grantee = r.oid and privilege_type = 'SELECT'
    ) as in_person,
    array(
        select distinct name from relation, reach
        where login = r.rolname and has_schema_privilege(reach.oid, schema_id, 'usage')
            and has_any_column_privilege(reach.oid, relation.oid, 'select')
    ) as can_reach,
    array(
        select distinct name from relation, reach
        where login = r.rolname and has_schema_privilege(reach.oid, schema_id, 'usage')
            and (has_any_column_privilege(reach.oid, relation.oid, 'insert, update')
                or has_table_privilege(reach.oid, relation.oid, 'delete, truncate'))
    ) || array(
        select distinct nspname::text from pg_namespace, reach
        where login = r.rolname and nspname !~ '^(pg_|scratch$)'
            and has_schema_privilege(reach.oid, pg_namespace.oid, 'create')
    ) as writes
from pg_roles r
where rolname !~ '^pg_'
