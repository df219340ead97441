-- case [postgres, mysql, tsql, oracle]: an insert reaches the table beneath a view
CREATE VIEW v AS SELECT a AS x FROM t WHERE live = 1;
INSERT INTO v (x) SELECT p FROM s;
--> v: create (x)
--> t: insert
--> t.a <- s.p
--> v.x <- s.p, t.a
--> v <- t.live filter

-- case [postgres]: an update reads and writes the table, under the view's condition
CREATE VIEW v AS SELECT a AS x, b + c AS y, id FROM t WHERE live;
UPDATE v SET x = y WHERE id = 1;
--> v: update (x, y, id)
--> t: update
--> t.a <- t.b transformation, t.c transformation
--> v.x <- t.a, v.y
--> v.y <- t.b transformation, t.c transformation
--> v.id <- t.id
--> t <- t.id filter, t.live filter
--> v <- t.live filter, v.id filter

-- case [postgres]: a delete of all of a view's rows leaves others in its table
CREATE VIEW v AS SELECT a FROM t WHERE live;
DELETE FROM v;
--> v: delete (a)
--> t: delete
--> v.a <- t.a
--> t <- t.live filter
--> v <- t.live filter

-- case [tsql]: a merge changes one table of a join
CREATE VIEW v AS SELECT t.id, u.b FROM t JOIN u ON t.id = u.id;
GO
MERGE v USING s ON v.id = s.id WHEN MATCHED THEN UPDATE SET b = s.p;
--> v: create (id, b)
--> u: merge
--> u.b <- s.p
--> v.id <- t.id
--> v.b <- s.p, u.b
--> u <- s.id join, t.id join, u.id join
--> v <- s.id join, t.id join, u.id join, v.id join

-- case [postgres]: a view that sums cannot be followed
CREATE VIEW v AS SELECT k, sum(a) AS x FROM t GROUP BY k;
INSERT INTO v (k) SELECT p FROM s;
--> v: create (k, x)
--> v.k <- s.p, t.k
--> v.x <- t.a aggregation
--> v <- t.k group_by
--> problems: unsupported

-- case [postgres]: a computed column cannot be followed
CREATE VIEW v AS SELECT a + 1 AS x FROM t;
INSERT INTO v (x) SELECT p FROM s;
--> v: create (x)
--> v.x <- s.p, t.a transformation
--> problems: unsupported

-- case [tsql]: an INSTEAD OF trigger takes over only its own kind of write
CREATE VIEW v AS SELECT a, b FROM t;
GO
CREATE TRIGGER v ON v INSTEAD OF INSERT AS INSERT INTO u (a) SELECT a FROM inserted;
GO
INSERT INTO v (a) SELECT p FROM s;
UPDATE v SET b = s.q FROM s;
--> v: create (a, b)
--> u: insert
--> t: update
--> t.b <- s.q
--> u.a <- v.a
--> v.a <- s.p, t.a
--> v.b <- s.q, t.b

-- case [postgres]: a routine writes to a view that is defined after it
CREATE PROCEDURE fill() LANGUAGE sql AS 'INSERT INTO v (x) SELECT p FROM s';
CREATE VIEW v AS SELECT a AS x FROM t;
--> v: insert (x)
--> t: insert
--> t.a <- s.p
--> v.x <- s.p, t.a

-- case [oracle]: a synonym passes a write on
-- schema: t(a)
CREATE SYNONYM v FOR t;
INSERT INTO v SELECT p FROM s;
--> v: create (a)
--> t: insert
--> t.a <- s.p
--> v.a <- s.p, t.a

-- case [mysql]: views that read each other
CREATE VIEW v AS SELECT a FROM w;
CREATE OR REPLACE VIEW w AS SELECT a FROM v;
INSERT INTO v (a) SELECT p FROM s;
--> v: create (a)
--> w: create (a)
--> v.a <- s.p, w.a
--> w.a <- s.p, v.a
