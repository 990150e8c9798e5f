//! Tables of inputs.

use serde_json::json;

use crate::{Folder, QUICK, json};

const RUN: &str = "run add.blif --clear --rows in.csv";

#[test]
fn files_join_by_row_and_one_row_serves_all() {
    let folder = Folder::with_keys();
    let table = |header: &str, cell: fn(u32) -> u32| {
        (0..150).fold(format!("{header}\n"), |text, row| format!("{text}{}\n", cell(row)))
    };
    folder.write("a.csv", table("a", |row| row));
    folder.write("b.csv", table("Price", |row| row * 7 % 256));
    folder.ok("encrypt add.blif --key me.key --out a.ct --rows a.csv");
    folder.ok("encrypt add.blif --key me.pub --out b.ct --rows b.csv --column b=Price");
    assert_eq!(
        folder.eval("add.blif --in a.ct --in b.ct --threads 2"),
        table("sum", |row| row * 8 % 256)
    );
    folder.ok("encrypt add.blif --key me.key --out one.ct b=5");
    assert_eq!(
        folder.eval("add.blif --in a.ct --in one.ct --compact"),
        table("sum", |row| row + 5)
    );

    folder.write("in.csv", "b\n1\n2\n");
    folder.ok("encrypt add.blif --key me.key --out two.ct --rows in.csv a=16");
    assert_eq!(folder.ok("decrypt two.ct --key me.key --hex"), "a,b\n0x10,0x1\n0x10,0x2\n");
    let sums = json!([{"outputs": {"sum": "0x11"}}, {"outputs": {"sum": "0x12"}}]);
    folder.eval("add.blif --in two.ct");
    assert_eq!(json(&folder.ok("decrypt out.ct --key me.key --json")), sums);
    assert_eq!(json(&folder.ok(&format!("run add.blif --rows in.csv a=16 --json {QUICK}"))), sums);
    assert_eq!(folder.ok("decrypt one.ct --key me.key --as-rows"), "b\n5\n");
    let eval = "eval add.blif --key server.key --out out.ct --in a.ct --in two.ct --rename a=x";
    folder.fails(eval, "\"two.ct\" has 2 rows, and \"a.ct\" has 150");
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let folder = Folder::with_keys();
    let tables = [
        "a,b\n1,2\n30,-1",
        "\u{feff}a,b\r\n1,2\r\n30,-1\r\n,\r\n\r\n",
        "a,b\r1,2\r30,−1\r",
        "\"b\";\"a\";\"x, y\"\n\"2\";\"1\";1,5\n\"-1\";\"30\";\"two\nlines\"\n",
        "a\tb\t\nTRUE\t0b10\t\n0x1e\t255\t\n",
        "sep=;\n a ; b \n 1 ; \"2\" \n\n\u{a0}30;-1\n",
        "Quarterly figures,,\n\n,a,b\n0,1,2\n1,30,-1\n",
    ];
    let wide: Vec<u8> = tables[1].encode_utf16().flat_map(u16::to_le_bytes).collect();
    for table in tables
        .map(str::as_bytes)
        .into_iter()
        .chain([&wide[..], b"a,b,Gr\xf6\xdfe\n1,2,\xe4\n30,-1,\n"])
    {
        folder.write("in.csv", table);
        assert_eq!(folder.ok(RUN), "sum\n3\n29\n", "{}", String::from_utf8_lossy(table));
    }
    folder.write("in.csv", "Name,a,b\nAda,1,2\nTotal,1,2\n");
    assert!(folder.talk(RUN).1.contains("line 3 looks like a total"));
    folder.write("in.csv", "Name,a,b,Unit price\nAda,1,2,4\n");
    let (out, notes) = folder.talk(&format!("{RUN} --column b=Unit␣price"));
    assert_eq!(
        (&*out, &*notes),
        ("sum\n5\n", "note: \"in.csv\": ignoring the columns \"Name\", \"b\"\n")
    );
}

#[test]
fn a_doubtful_table_is_refused_with_its_line() {
    let folder = Folder::with_keys();
    let cases = [
        ("a,b\n1,2\n\n1.2E+15,3\n", "", "line 4: the value \"1.2E+15\" for \"a\" has an exponent"),
        ("a;b\r\n1,2E+01;3\r\n", "", "line 2: the value \"1,2E+01\" for \"a\" has an exponent"),
        ("a,b\n1.000,2\n", "", "not a whole number"),
        ("a,b\n1,2\n3\n", "", "line 3: the value for \"b\" is empty"),
        ("a,b\n1,256\n", "", "line 2: the value \"256\" does not fit"),
        ("a\n1,234\n", "b=0", "line 2 has 2 cells"),
        ("a\n1\n\n2\n", "b=0", "above line 4 has no value"),
        ("a,b,note\n1,2,\"open\n3,4,x\n", "", "line 2 has a quote that is never closed"),
        ("a,b,a\n1,2,3\n", "", "twice, in column 1 of \"in.csv\" and in column 3"),
        ("a,b\n1,2\n", "a=1", "\"a\" is given twice"),
        ("a\n1\n", "", "missing for \"b\""),
        ("x,y\n1,2\n", "", "it has \"x\", \"y\", which --column"),
        ("a,y\n1,2\n", "--column b=z", "no column \"z\"; its columns are \"a\", \"y\""),
        ("a,y\n1,2\n", "--column c=y", "no input \"c\""),
        ("a,b\n", "", "no rows"),
        ("\n", "", "is empty"),
    ];
    for (table, more, text) in cases {
        folder.write("in.csv", table);
        folder.fails(&format!("{RUN} {more}"), text);
    }
    folder.write("in.csv", format!("a,b\n{},1\n", "9".repeat(1 << 20)));
    folder.fails(RUN, "does not fit");

    folder.write("wide.json", r#"{"inputs": [{"name": "a", "width": 1000000}]}"#);
    let encrypt = "encrypt wide.json --key me.key --out in.ct --rows in.csv";
    folder.write("in.csv", format!("a{}", "\n0".repeat(17)));
    folder.fails(encrypt, "limit of 16777216 bits");
    folder.write("wide.json", r#"{"inputs": [{"name": "a", "width": 64}]}"#);
    folder.write("in.csv", "a\n1234567890123450000\n");
    assert!(
        folder.talk(encrypt).1.contains("line 2 has a number with only zeros after its 15th digit")
    );
}
