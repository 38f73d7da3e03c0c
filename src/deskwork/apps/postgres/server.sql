-- What a server holds that pg_dump leaves out, as facts about named parts.
select 'ROLE ' || rolname as part, (to_jsonb(r) - 'oid')::text as fact
from pg_authid r

union all select 'ROLE ' || pg_get_userbyid(member),
    (roleid::regrole, admin_option, inherit_option, set_option)::text
from pg_auth_members

union all select 'ROLE ' || pg_get_userbyid(objoid), description
from pg_shdescription where classoid = 'pg_authid'::regclass

union all select 'DATABASE ' || datname, (
    datdba::regrole, coalesce(datacl, acldefault('d', datdba)), datconnlimit, datallowconn,
    datistemplate, dattablespace, shobj_description(oid, 'pg_database')
)::text
from pg_database

union all select 'TABLESPACE ' || spcname,
    (spcowner::regrole, coalesce(spcacl, acldefault('t', spcowner)), spcoptions)::text
from pg_tablespace

union all select 'SETTINGS', (setdatabase, setrole, setconfig)::text from pg_db_role_setting
union all select 'SETTINGS', (sourcefile, name, setting)::text from pg_file_settings
union all select 'SETTINGS', (name, setting)::text
from pg_settings where source = 'configuration file'
union all select 'SETTINGS', (parname, paracl)::text from pg_parameter_acl
union all select 'SETTINGS', rule::text from pg_hba_file_rules rule

-- What CREATE INDEX CONCURRENTLY leaves when it fails.
union all select 'INVALID INDEX ' || indexrelid::regclass, '' from pg_index where not indisvalid

-- A dump files these under the index, where a check that spares a new index would miss them.
union all select 'CLUSTERED ' || indrelid::regclass, '' from pg_index where indisclustered
union all select 'REPLICA IDENTITY ' || indrelid::regclass, '' from pg_index where indisreplident

-- DISABLE TRIGGER ALL turns a table's foreign keys off.
union all select 'FOREIGN KEYS OF ' || tgrelid::regclass, tgenabled::text
from pg_trigger where tgisinternal and tgenabled <> 'O'

-- A superuser can put things into these schemas too.
union all select 'SYSTEM SCHEMAS', md5(string_agg(proname || prosrc, '' order by oid))
from pg_proc where pronamespace::regnamespace::text in ('pg_catalog', 'information_schema')
union all select 'SYSTEM SCHEMAS', md5(string_agg(relname, '' order by oid))
from pg_class where relnamespace::regnamespace::text in ('pg_catalog', 'information_schema')
union all select 'SYSTEM SCHEMAS', md5(string_agg(md5(ev_action::text), '' order by r.oid))
from pg_rewrite r join pg_class c on c.oid = ev_class
where relnamespace::regnamespace::text in ('pg_catalog', 'information_schema')

-- A superuser can relabel an object in one catalog. It then disagrees with how it was really made.
union all select 'CATALOGS', 'key ' || conname
from pg_constraint left join pg_index on indexrelid = conindid
where contype in ('p', 'u') and conrelid >= 16384 and (
    indisunique and indisprimary = (contype = 'p') and indrelid = conrelid
    and conkey = (indkey::int2[])[0:indnkeyatts - 1]
) is not true
union all select 'CATALOGS', 'nullable ' || conname
from pg_constraint join pg_attribute on attrelid = conrelid and attnum = any(conkey)
where contype in ('p', 'n') and not attnotnull
union all select 'CATALOGS', 'index ' || indexrelid::regclass
from pg_index, unnest(indkey) number
where indexrelid >= 16384 and number > 0 and not exists (
    select from pg_depend
    where refobjid = indrelid and refobjsubid = number and (
        objid = indexrelid
        or objid in (select oid from pg_constraint where conindid = indexrelid)
    )
)
union all select 'CATALOGS', 'column ' || attname
from pg_attribute join pg_type t on t.oid = atttypid where attlen <> typlen
-- Only an unlogged table has the file from which a crash empties it.
union all select 'CATALOGS', 'table ' || relname
from pg_class where relkind = 'r' and (relpersistence = 'u')
    = ((pg_stat_file(pg_relation_filepath(oid) || '_init', true)).size is null)

order by 1, 2
