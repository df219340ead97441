-- case [postgres]: names through variables and format, and a value through USING
DO $$ DECLARE src text := 'Raw'; stmt text; lim int; BEGIN
  SELECT max(day) INTO lim FROM marks;
  stmt := format('INSERT INTO %s.%I (x, y) SELECT a, $1 FROM %I', 'mart', 'o', src) || ' WHERE b = ' || quote_literal(now());
  EXECUTE stmt USING lim;
END $$;
--> mart.o: insert
--> mart.o.x <- Raw.a
--> mart.o.y <- marks.day aggregation
--> mart.o <- Raw.b filter

-- case [postgres]: where only a value is not known, the edges stand
CREATE FUNCTION load(day date, n int) RETURNS void AS $$ DECLARE r record; BEGIN
  FOR r IN SELECT k FROM u LOOP
    EXECUTE 'INSERT INTO o (x, y) SELECT a, ''' || r.k || ''' FROM t WHERE day = ' || quote_literal(day) || ' LIMIT ' || n;
  END LOOP;
END $$ LANGUAGE plpgsql;
--> o: insert
--> o.x <- t.a
--> o.y <- u.k
--> o <- t.day filter

-- case [postgres]: text that stands as an operand may be SQL
CREATE PROCEDURE load(bound text) LANGUAGE plpgsql AS $$ BEGIN
  EXECUTE 'INSERT INTO o (x) SELECT a FROM t WHERE b > ' || bound;
END $$;
--> o: insert
--> o.x <- t.a
--> o <- t.b filter
--> problems: dynamic_sql

-- case [postgres]: a number cannot be SQL
CREATE PROCEDURE load(n integer) LANGUAGE plpgsql AS $$ DECLARE top bigint := hour_now(); BEGIN
  EXECUTE 'INSERT INTO o (x) SELECT a FROM t WHERE b > ' || top::text || ' AND b < ' || (n + 1);
END $$;
--> o: insert
--> o.x <- t.a
--> o <- t.b filter

-- case [postgres]: a name that is not known is a gap, and the rest stands
CREATE PROCEDURE load(name text) LANGUAGE plpgsql AS $$ BEGIN
  EXECUTE format('INSERT INTO o (x, y) SELECT t.a, s.b FROM t, %I AS s', name);
END $$;
--> o: insert
--> o.x <- t.a
--> problems: dynamic_sql

-- case [postgres]: a list that is not known gives no edge
CREATE PROCEDURE load(list text) LANGUAGE plpgsql AS $$ BEGIN
  EXECUTE 'INSERT INTO o (x, y, z) SELECT ' || list || ', a FROM t';
END $$;
--> problems: dynamic_sql

-- case [postgres]: what moves no rows needs no names
CREATE PROCEDURE tidy(name text) LANGUAGE plpgsql AS $$ BEGIN
  EXECUTE format('ALTER TABLE %I OWNER TO admin; CREATE INDEX ON %1$I (k); GRANT SELECT ON %1$I TO x', name);
END $$;
--> nothing

-- case [postgres]: a caller's constants, and the elements of an array
CREATE PROCEDURE copy_one(name text, suffix text DEFAULT '_old') LANGUAGE plpgsql AS $$ BEGIN
  EXECUTE format('INSERT INTO %I (x) SELECT a FROM %I', name || suffix, name); END $$;
CALL copy_one('t'); CALL copy_one('u', '_new');
DO $$ DECLARE n text; BEGIN FOREACH n IN ARRAY ARRAY['p', 'q'] LOOP EXECUTE 'TRUNCATE ' || n; END LOOP; END $$;
--> t_old: insert
--> u_new: insert
--> p: truncate
--> q: truncate
--> t_old.x <- t.a
--> u_new.x <- u.a

-- case [tsql]: branches set names together, and a later assignment replaces an earlier one
DECLARE @n int = @@rowcount, @from sysname = 'never', @to sysname, @sql nvarchar(max)
IF @mode = 1 BEGIN SET @from = 't' SET @to = 'o' END ELSE SELECT @from = 'u', @to = 'p'
SET @sql = N'INSERT ' + QUOTENAME(@to) + N' (x)' + CHAR(10)
SET @sql += CONCAT('SELECT a FROM ', @from)
IF @narrow = 1 SET @sql += ' WHERE b = ' + CAST(@n AS varchar(9))
EXEC (@sql)
SET @sql = REPLACE('DELETE FROM <t> WHERE c = 1', '<t>', 'w')
EXEC sp_executesql @sql
--> p: insert
--> o: insert
--> w: delete
--> o.x <- t.a
--> p.x <- u.a
--> o <- t.b filter
--> p <- u.b filter
--> w <- w.c filter

-- case [tsql]: the parameters of sp_executesql, in and out
DECLARE @v int, @top int
SELECT @v = a FROM t
EXEC sys.sp_executesql N'INSERT o (x) VALUES (@in); SELECT @out = max(b) FROM u', N'@in int, @out int OUTPUT', @v, @out = @top OUTPUT
INSERT p (y) VALUES (@top)
INSERT q (z) EXEC ('SELECT c ' + 'FROM w')
--> o: insert
--> p: insert
--> q: insert
--> o.x <- t.a
--> p.y <- u.b aggregation
--> q.z <- w.c
--> p <- t.a reference

-- case [tsql]: a variable that a query has set is no longer a constant
DECLARE @sql nvarchar(99) = 'DELETE FROM o'
SELECT @sql = code FROM jobs
EXEC (@sql)
--> ?.@sql <- jobs.code
--> problems: dynamic_sql

-- case [mysql]: a prepared statement
SET @t = 'o'; SET @s = CONCAT('INSERT INTO ', @t, ' (x, y) SELECT a, ? FROM t'); SET @v = (SELECT b FROM u);
PREPARE st FROM @s; EXECUTE st USING @v; DEALLOCATE PREPARE st;
--> o: insert
--> o.x <- t.a
--> o.y <- u.b

-- case [oracle]: binds go by their order
DECLARE s VARCHAR2(99) := 'UPDATE o SET x = :v WHERE k = :k'; a1 NUMBER; b1 NUMBER; BEGIN
  EXECUTE IMMEDIATE 'SELECT a, b ' || 'FROM t' INTO a1, b1;
  EXECUTE IMMEDIATE s USING a1, IN b1;
END;
--> o: update
--> o.x <- t.a
--> o <- o.k filter, t.b filter

-- case [bigquery]: FORMAT and named parameters
DECLARE name STRING DEFAULT 'd.t'; DECLARE top INT64 DEFAULT (SELECT max(b) FROM d.u);
EXECUTE IMMEDIATE FORMAT("""CREATE TABLE d.o AS SELECT a, @top AS m FROM `%s` WHERE c = %T""", name, current_date()) USING top AS top;
--> d.o: create (a, m)
--> d.o.a <- d.t.a
--> d.o.m <- d.u.b aggregation
--> d.o <- d.t.c filter

-- case [snowflake]: IDENTIFIER of session and block variables
SET src = 'pool.swim'; SET dst = 'pool.' || 'fastest';
CREATE TABLE IDENTIFIER($dst) AS SELECT lane FROM TABLE($src);
EXECUTE IMMEDIATE $$ DECLARE t STRING DEFAULT 'p'; BEGIN
  INSERT INTO IDENTIFIER(:t) (x) SELECT secs FROM pool.swim;
END $$;
--> pool.fastest: create (lane)
--> p: insert
--> p.x <- pool.swim.secs
--> pool.fastest.lane <- pool.swim.lane

-- case [databricks]: IDENTIFIER of an expression
DECLARE VARIABLE layer STRING DEFAULT 'raw'; SET VAR layer = 'silver';
INSERT INTO IDENTIFIER(layer || '.o') (x) SELECT a FROM t;
--> silver.o: insert
--> silver.o.x <- t.a

-- case [hive, spark]: Hive's variables
SET hivevar:db=shop; SET hiveconf:src=${db}.t; SET col=a;
INSERT INTO ${hivevar:db}.o (x) SELECT ${hiveconf:col} FROM ${hiveconf:src} WHERE day = '${day}';
--> shop.o: insert
--> shop.o.x <- shop.t.a
--> shop.o <- shop.t.day filter

-- case [postgres]: psql's variables
\set target 'Mart'
\set src raw.t
INSERT INTO :"target".o (x) SELECT a::src FROM :src WHERE b = :'src';
--> Mart.o: insert
--> Mart.o.x <- raw.t.a transformation
--> Mart.o <- raw.t.b filter

-- case [tsql]: sqlcmd's variables
:setvar db "shop"
INSERT [$(db)].dbo.o (x) SELECT a FROM $(db).dbo.t
--> shop.dbo.o: insert
--> shop.dbo.o.x <- shop.dbo.t.a

-- case [oracle]: SQL*Plus's variables
DEFINE owner = hr
INSERT INTO &owner..o (x) SELECT a FROM &&owner..t;
--> hr.o: insert
--> hr.o.x <- hr.t.a

-- case [bigquery]: a query on a connection
-- defaults: p.d
CREATE TABLE o AS SELECT x.k FROM EXTERNAL_QUERY('eu.pg', 'SELECT id::text AS k FROM person WHERE live') AS x;
--> p.d.o: create (k)
--> p.d.o.k <- person.id transformation
--> p.d.o <- person.live filter

-- case [tsql]: a remote table is not the local one of its name
INSERT dbo.t (a) SELECT a FROM OPENQUERY(other, 'SELECT a FROM dbo.t')
EXEC ('DELETE FROM dbo.gone WHERE k = 1') AT other
--> dbo.t: insert
--> dbo.gone: delete
--> dbo.t.a <- other/dbo.t.a
--> dbo.gone <- dbo.gone.k filter

-- case [postgres]: dblink
INSERT INTO o (x) SELECT v FROM dblink('host=far dbname=crm', 'SELECT a FROM t') AS r (v int);
SELECT dblink_exec('far', format('UPDATE %I SET b = c', 'u'));
--> o: insert
--> u: update
--> o.x <- t.a
--> u.b <- u.c

-- case [tsql]: a test of constants is decided, and the same test goes the same way
DECLARE @extra sysname = '', @sql nvarchar(max)
SET @sql = 'INSERT o (x' + CASE WHEN @wide = 1 THEN ', y' ELSE '' END + ', z) SELECT a' + CASE WHEN @wide = 1 THEN ', b' ELSE '' END
  + ', c FROM t' + CASE WHEN @extra <> '' THEN ', ' + @extra ELSE '' END
EXEC (@sql)
--> o: insert
--> o.x <- t.a
--> o.y <- t.b
--> o.z <- t.c

-- case [postgres]: a graph that is given as a query
CREATE VIEW v AS SELECT node FROM pgr_dijkstra('SELECT id, cost FROM roads WHERE open', 1, 2);
--> v: ddl (node)
--> v.node <- roads.cost transformation, roads.id transformation
--> v <- roads.cost join, roads.id join, roads.open filter

-- case [tsql]: a name that changes on each round of a loop, or that is a sum, is not known
DECLARE @n int = 1, @year int = 2020 + 1, @same sysname = 'o'
WHILE @n < 3 BEGIN EXEC ('DELETE p' + @n + ' WHERE a = 1; DELETE ' + @same + ' WHERE b = 1') SET @n += 1 END
EXEC ('TRUNCATE TABLE y' + @year)
--> o: delete
--> p1: delete
--> o <- o.b filter
--> p1 <- p1.a filter
--> problems: dynamic_sql

-- case [postgres]: a subquery gives a pasted value
DO $$ BEGIN EXECUTE 'INSERT INTO o (x) SELECT a FROM t WHERE day > ' || (SELECT max(day) FROM marks); END $$;
--> o: insert
--> o.x <- t.a
--> o <- marks.day filter, t.day filter
--> problems: dynamic_sql
