from tests.java.kit import ONE_ROW, each_row, java_class, process
from tests.kit import grid
from tests.scripting.javascript.scripts import script

CONNECTED = """import java.sql.*; import org.pentaho.di.core.database.*;
    Database db;
    public boolean init(StepMetaInterface m, StepDataInterface d) {
      db = new Database(parent, getTransMeta().findDatabase("db")); db.connect(); return true; }"""
DISCONNECTS = "public void dispose(StepMetaInterface m, StepDataInterface d) { db.disconnect(); }"


def said(lab, server, body):
    java = java_class(each_row(f'String s = ""; {body} r[1] = s;', CONNECTED + DISCONNECTS), "s String")
    return lab.rows(ONE_ROW, java, connection=server.connection())[0][1]


def test_statements_batches_and_transactions(plain_lab, server):
    server.table("item", "n INTEGER, s VARCHAR(20), t DATETIME")
    body = """
        Connection c = db.getConnection(); c.setAutoCommit(false);
        PreparedStatement add = c.prepareStatement("INSERT INTO item VALUES (?, ?, ?)");
        String[] texts = {null, "it's 茶?", ""};
        for (int n = 0; n < 3; n++) {
          add.setInt(1, n); add.setString(2, texts[n]);
          if (n == 1) add.setTimestamp(3, Timestamp.valueOf("2024-02-29 13:45:10"));
          else add.setNull(3, Types.TIMESTAMP);
          add.addBatch();
        }
        s += java.util.Arrays.toString(add.executeBatch()); c.commit();
        s += c.createStatement().executeUpdate("DELETE FROM item"); c.rollback();
        PreparedStatement find = c.prepareStatement("SELECT n, s, t FROM item WHERE n >= ? ORDER BY n");
        find.setObject(1, Integer.valueOf(1));
        ResultSet rs = find.executeQuery();
        s += rs.getMetaData().getColumnName(2);
        while (rs.next()) s += "|" + rs.getInt("n") + "," + rs.getString(2) + "," + rs.getDate(3);
        s += db.getQueryFields("SELECT n, s FROM item WHERE n = ?", true).size();
        try { c.createStatement().execute("SELECT * FROM absent"); }
        catch (SQLException e) { s += "!"; c.rollback(); }"""
    assert said(plain_lab, server, body) == "[1, 1, 1]3s|1,it's 茶?,2024-02-29|2,,null2!"


def test_kettles_inserts_commit_as_they_go(lab, server):
    server.table("item", "n INTEGER, s VARCHAR(20)")
    body = """
        Object[] r = getRow(); if (r == null) { db.disconnect(); return false; }
        if (first) { first = false; db.setCommit(2); db.prepareInsert(getInputRowMeta(), "item"); }
        db.setValuesInsert(getInputRowMeta(), r); db.insertRow(true);
        return true;"""
    source = grid("in", "n Integer, s", (1, "a"), (2, None), (3, "never sent, as its batch is not emptied"))
    lab.rows(source, java_class(process(body, CONNECTED)), connection=server.connection())
    assert server.rows("item") == [(1, "a"), (2, None)]


def test_other_statements_run_while_a_long_result_is_read(plain_lab, server):
    server.table("digit", "d INTEGER", *map(str, range(25)))
    body = """
        ResultSet rs = db.openQuery("SELECT a.d FROM digit a, digit b, digit c");
        long sum = 0, count = 0;
        for (Object[] row; (row = db.getRow(rs)) != null; sum += (Long) row[0])
          if (++count % 5000 == 0) s += db.getOneRow("SELECT max(d) FROM digit").getInteger(0) + " ";
        db.closeQuery(rs); s += count + " " + sum;"""
    assert said(plain_lab, server, body) == "24 24 24 15625 187500"


def test_a_script_prepares_a_statement(plain_lab, sqlite):
    sqlite.table("item", "n INTEGER, t DATETIME", "7, '2024-02-29 13:45:10'")
    text = """
        var db = new org.pentaho.di.core.database.Database(_step_, _step_.getTransMeta().findDatabase('db'));
        db.connect();
        var find = db.getConnection().prepareStatement('SELECT t FROM item WHERE n = ?');
        find.setInt(1, 7);
        var rs = find.executeQuery(), out = rs.next() ? rs.getTimestamp(1) : null;"""
    found = plain_lab.rows(ONE_ROW, script(text, "out"), connection=sqlite.connection())
    assert found == [("x", "2024-02-29 13:45:10.0")]
