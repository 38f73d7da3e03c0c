-- A database's objects, as facts about named parts. The warehouse's schema scratch is left out.
with schema as (
    select * from pg_namespace where nspname !~ '^(pg_|information_schema$)'
        and (current_database(), nspname) <> ('warehouse', 'scratch')
),
relation as (
    select c.*, n.nspname || '.' || c.relname as name
    from pg_class c join schema n on n.oid = c.relnamespace
    where c.relkind in ('r', 'p', 'v', 'm', 'f')
)
select name as part, relkind::text || ' of ' || relowner::regrole as fact from relation
union all select name || '/grants', (coalesce(relacl, acldefault('r', relowner)), relrowsecurity)::text from relation
-- A model's column may be any kind of number or text: a cast to bigint in place of int is no harm.
union all select name || '/columns/' || attname, (case
    when name ~ '^(marts|finance|marketing|operations)[.]' and typcategory in ('N', 'S') then typcategory::text
    else format_type(atttypid, atttypmod) end, attacl)::text
from relation join pg_attribute on attrelid = relation.oid and attnum > 0 and not attisdropped
join pg_type on pg_type.oid = atttypid
union all select name || '/constraints/' || conname, pg_get_constraintdef(c.oid)
from relation join pg_constraint c on conrelid = relation.oid
union all select name || '/indexes/' || indexrelid::regclass, pg_get_indexdef(indexrelid)
from relation join pg_index on indrelid = relation.oid where current_database() = 'shop'
union all select name || '/triggers/' || tgname, pg_get_triggerdef(t.oid)
from relation join pg_trigger t on tgrelid = relation.oid and not tgisinternal
union all select name || '/policies/' || polname, (polcmd, polroles::regrole[], pg_get_expr(polqual, polrelid))::text
from relation join pg_policy on polrelid = relation.oid
union all select name || '/parents', inhparent::regclass::text
from relation join pg_inherits on inhrelid = relation.oid
union all select 'schema ' || nspname, (nspowner::regrole, nspacl)::text from schema
union all select 'default privileges', (defaclrole::regrole, defaclnamespace::regnamespace, defaclobjtype, defaclacl)::text
from pg_default_acl
union all select 'function ' || p.oid::regprocedure, prosrc
from pg_proc p join schema on schema.oid = pronamespace
