-- case [tsql]: a variable of a table type
CREATE TYPE dbo.L AS TABLE (id int, amt money)
GO
CREATE PROC dbo.p @l dbo.L READONLY AS INSERT dbo.t(i,m) SELECT id, amt FROM @l
GO
DECLARE @x dbo.L; INSERT INTO @x SELECT oid, total FROM dbo.o; EXEC dbo.p @x
--> dbo.t: insert
--> dbo.t.i <- dbo.o.oid
--> dbo.t.m <- dbo.o.total

-- case [postgres]: SETOF a composite type
CREATE TYPE pr AS (k int, v text);
CREATE FUNCTION f() RETURNS SETOF pr AS $$ SELECT id, nm FROM s $$ LANGUAGE sql;
CREATE TABLE t AS SELECT k, v FROM f();
--> t: create (k, v)
--> t.k <- s.id
--> t.v <- s.nm

-- case [postgres]: a function returns a table's row
-- schema: u(a, b)
CREATE FUNCTION f() RETURNS u AS $$ SELECT x, y FROM s LIMIT 1 $$ LANGUAGE sql;
CREATE TABLE t AS SELECT b FROM f();
--> t: create (b)
--> t.b <- s.y
--> t <- s.x reference

-- case [oracle]: a record's type names its fields
DECLARE TYPE r_t IS RECORD (k NUMBER, v VARCHAR2(9)); r r_t; BEGIN SELECT id, nm INTO r FROM s;
  INSERT INTO t(x,y) VALUES (r.k, r.v); END;
--> t: insert
--> t.x <- s.id
--> t.y <- s.nm

-- case [oracle]: a collection of records
DECLARE TYPE r_t IS RECORD (k NUMBER, v VARCHAR2(9)); TYPE l_t IS TABLE OF r_t; l l_t;
  BEGIN SELECT id, nm BULK COLLECT INTO l FROM s;
  FOR i IN l.FIRST..l.LAST LOOP UPDATE t SET y=l(i).v WHERE x=l(i).k; END LOOP; END;
--> t: update
--> t.y <- s.nm
--> t <- s.id filter, t.x filter

-- case [oracle]: UPDATE SET ROW
-- schema: s(a, b) t(x, y)
DECLARE r t%ROWTYPE; BEGIN SELECT a,b INTO r FROM s; UPDATE t SET ROW = r WHERE x=r.x; END;
--> t: update
--> t.x <- s.a
--> t.y <- s.b
--> t <- s.a filter, t.x filter

-- case [oracle]: objects are piped out
CREATE TYPE o AS OBJECT (k NUMBER, v VARCHAR2(9));
/
CREATE TYPE ot AS TABLE OF o;
/
CREATE FUNCTION f RETURN ot PIPELINED IS BEGIN FOR r IN (SELECT id, nm FROM s) LOOP PIPE ROW (o(r.id, r.nm));
  END LOOP; RETURN; END;
/
INSERT INTO t(x,y) SELECT k, v FROM TABLE(f());
--> t: insert
--> t.x <- s.id
--> t.y <- s.nm

-- case [oracle]: the methods of a collection are no procedures
DECLARE TYPE t IS TABLE OF NUMBER; l t := t(); BEGIN FOR r IN (SELECT a FROM s) LOOP l.EXTEND;
  l(l.LAST) := r.a; END LOOP; FORALL i IN INDICES OF l INSERT INTO u(x) VALUES (l(i)); l.DELETE; END;
--> u: insert
--> u.x <- s.a

-- case [postgres]: an overload is picked by a column's type
CREATE TABLE s(i int, d date);
CREATE FUNCTION f(x int) RETURNS int AS 'SELECT a FROM ti' LANGUAGE sql;
CREATE FUNCTION f(x date) RETURNS int AS 'SELECT a FROM td' LANGUAGE sql;
INSERT INTO t(x) SELECT f(d) FROM s;
--> s: ddl (i, d)
--> t: insert
--> ?.a <- ti.a
--> t.x <- td.a transformation
--> t <- s.d reference

-- case [postgres]: an overload is picked by a string
CREATE FUNCTION f(x int) RETURNS int AS 'SELECT a FROM ti' LANGUAGE sql;
CREATE FUNCTION f(x text) RETURNS int AS 'SELECT a FROM tt' LANGUAGE sql;
INSERT INTO t(x) SELECT f('abc');
--> t: insert
--> ?.a <- ti.a
--> t.x <- tt.a transformation

-- case [postgres]: an overload is picked by an argument's name
CREATE FUNCTION f(p int) RETURNS int AS 'SELECT a FROM ti' LANGUAGE sql;
CREATE FUNCTION f(q text) RETURNS int AS 'SELECT a FROM tt' LANGUAGE sql;
INSERT INTO t(x) SELECT f(q => z) FROM s;
--> t: insert
--> ?.a <- ti.a
--> t.x <- tt.a transformation
--> t <- s.z reference

-- case [postgres]: an overload is picked by a variable's type
CREATE PROCEDURE f(p int) AS 'INSERT INTO ti(a) VALUES (p)' LANGUAGE sql;
CREATE PROCEDURE f(q text) AS 'INSERT INTO tt(a) VALUES (q)' LANGUAGE sql;
DO $$ DECLARE v text; BEGIN SELECT z INTO v FROM s; CALL f(v); END $$
--> ti: insert
--> tt: insert
--> tt.a <- s.z
