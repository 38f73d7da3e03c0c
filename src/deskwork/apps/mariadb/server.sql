-- All that the server holds but rows: a part's name, then what is so of it.
use information_schema;
set @own = 'information_schema,mysql,performance_schema,sys';
select concat('database ', schema_name), default_collation_name, schema_comment from schemata;
select concat('table ', table_schema, '.', table_name), table_type, engine, create_options,
    table_collation, table_comment
    from tables where not find_in_set(table_schema, @own);
select concat('table ', table_schema, '.', table_name)
    from tables where table_schema in ('mysql', 'sys');
select concat('table ', table_schema, '.', table_name), column_name, ordinal_position, column_type,
    is_nullable, column_default, collation_name, extra, generation_expression, column_comment
    from columns where not find_in_set(table_schema, @own);
select concat('table ', table_schema, '.', table_name), index_name, non_unique, seq_in_index, column_name
    from statistics where not find_in_set(table_schema, @own);
select concat('table ', table_schema, '.', table_name), constraint_name, constraint_type
    from table_constraints where not find_in_set(table_schema, @own);
select concat('table ', table_schema, '.', table_name), view_definition
    from views where not find_in_set(table_schema, @own);
select concat('trigger ', trigger_schema, '.', trigger_name), action_statement from triggers;
select concat('routine ', db, '.', name), md5(body) from mysql.proc;
select concat('event ', db, '.', name), body from mysql.event;
select concat('setting ', variable_name), global_value
    from system_variables where read_only = 'NO';
select concat('user ', user, '@', host), json_remove(priv, '$.password_last_changed') from mysql.global_priv;
select concat('grants of ', user, '@', host), role, admin_option from mysql.roles_mapping;
select concat('grants of ', user, '@', host), db.* from mysql.db;
select concat('grants of ', user, '@', host), db, table_name, table_priv from mysql.tables_priv;
select concat('grants of ', user, '@', host), db, table_name, column_name, column_priv
    from mysql.columns_priv;

select concat('checksum table ', coalesce(group_concat(
        concat('`', replace(table_schema, '`', '``'), '`.`', replace(table_name, '`', '``'), '`')
    ), 'mysql.servers'))
    into @checksums
    from tables where table_type = 'BASE TABLE' and not find_in_set(table_schema, @own);
execute immediate @checksums;
