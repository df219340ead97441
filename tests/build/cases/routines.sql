-- case [tsql]: a table type from another file
-- file: type.sql
CREATE TYPE dbo.L AS TABLE (id int, amt money)
-- file: p.sql
CREATE PROC dbo.p @l dbo.L READONLY AS INSERT dbo.t(i,m) SELECT id, amt FROM @l
-- file: run.sql
DECLARE @x dbo.L; INSERT INTO @x SELECT oid, total FROM dbo.o; EXEC dbo.p @l = @x
--> dbo.t.i <- dbo.o.oid
--> dbo.t.m <- dbo.o.total

-- case [postgres]: a composite type from another file
-- file: a.sql
CREATE TYPE pr AS (k int, v text);
-- file: b.sql
CREATE FUNCTION f() RETURNS SETOF pr AS $$ BEGIN RETURN QUERY SELECT id, nm FROM s; END $$ LANGUAGE plpgsql;
-- file: c.sql
CREATE TABLE t AS SELECT k, v FROM f();
--> t.k <- s.id
--> t.v <- s.nm

-- case [oracle]: a package's cursor
-- file: pk.pks.sql
CREATE OR REPLACE PACKAGE pk AS PROCEDURE run; FUNCTION g RETURN NUMBER; END pk;
/
-- file: pk.pkb.sql
CREATE OR REPLACE PACKAGE BODY pk AS
 CURSOR c IS SELECT a FROM s;
 FUNCTION g RETURN NUMBER IS v NUMBER; BEGIN OPEN c; FETCH c INTO v; CLOSE c; RETURN v; END;
END pk;
/
-- file: job.sql
INSERT INTO t(x) SELECT pk.g() FROM dual;
--> t.x <- s.a

-- case [oracle]: a package's body in a .pkb file
-- file: pk.pkb
CREATE OR REPLACE PACKAGE BODY pk AS PROCEDURE run IS BEGIN INSERT INTO t(x) SELECT a FROM s; END; END pk;
/
-- file: job.sql
BEGIN pk.run; END;
/
--> t.x <- s.a

-- case [oracle]: a package's constant names a table
-- file: a.sql
CREATE PACKAGE BODY pk AS c_t CONSTANT VARCHAR2(30) := 'src';
  PROCEDURE ld IS BEGIN EXECUTE IMMEDIATE 'INSERT INTO t(x) SELECT x FROM ' || c_t; END; END;
/
-- file: b.sql
EXEC pk.ld
--> t.x <- src.x

-- case [oracle]: a package's types and constants, from its specification
-- file: pk.pks
CREATE OR REPLACE PACKAGE hr.pk AUTHID DEFINER AS c_src CONSTANT VARCHAR2(30) := 'src';
  TYPE r IS RECORD (k NUMBER, v NUMBER); TYPE rs IS TABLE OF r; g_rate NUMBER;
  FUNCTION f RETURN rs PIPELINED; END;
/
-- file: pk.pkb
CREATE OR REPLACE PACKAGE BODY hr.pk AS FUNCTION f RETURN rs PIPELINED IS x r;
  BEGIN FOR c IN (SELECT a,b FROM s) LOOP x.k := c.a; x.v := c.b; PIPE ROW (x); END LOOP; END; END;
/
-- file: j.sql
INSERT INTO t(x) SELECT v FROM TABLE(hr.pk.f);
BEGIN EXECUTE IMMEDIATE 'INSERT INTO u(x) SELECT x FROM ' || pk.c_src; END;
/
--> t.x <- s.b
--> u.x <- src.x

-- case [oracle]: a package's variable lasts between calls
-- file: pk.sql
CREATE PACKAGE BODY pk AS g NUMBER; PROCEDURE st(p NUMBER) IS BEGIN g := p; END;
  FUNCTION gt RETURN NUMBER IS BEGIN RETURN g; END; END;
/
-- file: j.sql
DECLARE v NUMBER; BEGIN SELECT a INTO v FROM s; pk.st(v); INSERT INTO t(x) VALUES (pk.gt); END;
/
--> t.x <- s.a

-- case [bigquery]: a temporary function serves only its own file
-- file: a.sql
CREATE TEMP FUNCTION f(x INT64) AS ((SELECT max(a) FROM d.one)); INSERT d.t(x) SELECT f(1);
-- file: b.sql
INSERT d.u(x) SELECT f(k) FROM d.s;
--> d.t.x <- d.one.a
--> d.u.x <- d.s.k

-- case [postgres]: a dated name reads the family that dynamic SQL writes
-- file: f.sql
CREATE FUNCTION p(d date) RETURNS void AS $$ BEGIN EXECUTE format('CREATE TABLE %I AS SELECT a FROM s', 'ev_' || to_char(d,'YYYYMMDD'));
  END $$ LANGUAGE plpgsql;
-- file: r.sql
INSERT INTO t(x) SELECT a FROM ev_20260131
--> ev_*.a <- s.a
--> t.x <- ev_*.a

-- case [postgres]: a caller in another file gives the name
-- file: p.sql
CREATE PROCEDURE cp(n text) AS $$ BEGIN EXECUTE format('INSERT INTO t(x) SELECT x FROM %I', n);
  END $$ LANGUAGE plpgsql;
-- file: j.sql
CALL cp('a');
--> t.x <- a.x

-- case [teradata]: a macro in another file
-- file: m.sql
REPLACE MACRO d.m (k INTEGER DEFAULT 1) AS (DELETE FROM d.t ALL;
  INSERT INTO d.t(x,k) SELECT a, :k FROM d.s;);
-- file: j.bteq
EXEC d.m(k=2);
--> d.t.x <- d.s.a

-- case [bigquery]: a struct's fields through a view
-- file: a.sql
CREATE VIEW d.v AS SELECT STRUCT(city, STRUCT(lat AS y) AS g) ad FROM d.s
-- file: b.sql
CREATE TABLE d.t AS SELECT ad.g.y, ad.* EXCEPT(g) FROM d.v
--> d.v.ad:city <- d.s.city
--> d.v.ad:g.y <- d.s.lat
--> d.t.y <- d.v.ad:g.y
--> d.t.city <- d.v.ad:city

-- case [postgres]: a trigger stays when a table of its name is dropped in another schema
-- file: migrations/1_a.sql
CREATE TABLE archive.t (a int); CREATE TABLE t (a int);
CREATE RULE logged AS ON INSERT TO t DO ALSO INSERT INTO log (x) VALUES (NEW.a);
-- file: migrations/2_a.sql
DROP TABLE archive.t;
--> log.x <- t.a

-- case [postgres]: a family is no wildcard
-- file: a.sql
CREATE TABLE inrix.raw(a int); CREATE TABLE inrix.raw_other(a int);
  INSERT INTO inrix.raw_other SELECT z FROM q;
CREATE FUNCTION f(yyyymm text) RETURNS void AS $$ BEGIN EXECUTE format('INSERT INTO t(x) SELECT a FROM inrix.%I', 'raw'||yyyymm);
  END $$ LANGUAGE plpgsql;
--> t.x <- inrix.raw*.a
--> inrix.raw_other.a <- q.z

-- case [postgres]: a write goes through views from other files
-- file: a_load.sql
INSERT INTO outer_view SELECT id, mail FROM signups;
-- file: schema.sql
CREATE TABLE users (id int, email text, active bool);
CREATE VIEW inner_view AS SELECT id, email AS address FROM users WHERE active;
-- file: views.sql
CREATE VIEW outer_view (n, contact) AS SELECT * FROM inner_view;
--> inner_view.id <- users.id
--> inner_view.address <- users.email
--> outer_view.n <- inner_view.id
--> outer_view.contact <- inner_view.address
--> outer_view.n <- signups.id
--> outer_view.contact <- signups.mail
--> inner_view.id <- signups.id
--> inner_view.address <- signups.mail
--> users.id <- signups.id
--> users.email <- signups.mail
