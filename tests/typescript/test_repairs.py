import pytest

from migrator.typescript.parsing import parse
from migrator.typescript.syntax import callee, decorators, line, property_name, text
from tests.typescript.projects import nodes


def parsed(source, path="a.ts"):
    diagnostics = []
    file = parse(path, source.encode(), diagnostics)
    assert (diagnostics, file.damaged) == ([], False)
    assert file.source == source.encode()
    return file.root


def called(source):
    return [text(callee(call)) for call in nodes(parsed(source), "call_expression")]


@pytest.mark.parametrize("before", ["await ", "!", "void ", "typeof ", "-", "+", "a * ", "a + ", "!await ", "a && "])
def test_an_operator_before_a_generic_call_is_not_part_of_the_callee(before):
    assert called(f"const r = {before}x.f<T>(a);") == ["x.f"]


def test_what_stands_before_a_generic_call_stays_outside_it():
    root = parsed("if (!x.f<T>(a)) total = g() + h<T>();")
    assert text(nodes(root, "unary_expression")[0]) == "!x.f<T>(a)"
    assert [text(call) for call in nodes(root, "call_expression")] == ["x.f<T>(a)", "g()", "h<T>()"]


def test_a_call_after_await_keeps_its_type_arguments():
    (call,) = nodes(parsed("await x.f<Order>(a)"), "call_expression")
    assert text(call.child_by_field_name("type_arguments")) == "<Order>"


@pytest.mark.parametrize("before", ["a && ", "a ?? ", "a + ", "!", "a === ", "a && c! && ", "await ", "a || !"])
def test_a_non_null_mark_belongs_to_its_operand(before):
    (member,) = nodes(parsed(f"{before}b!.c();"), "member_expression")
    assert text(member) == "b!.c"


@pytest.mark.parametrize(
    "arguments",
    [
        "Row",
        "Row[]",
        "Array<Row>",
        "Array<{ id: string; at: Date }>",
        "{ id: string }[]",
        "Row | null",
        "\n  { id: string; // it's > 0\n  }[]\n",
        "Map<string, () => void>",
        "'a' | 'b'",
    ],
)
@pytest.mark.parametrize("before", ["await ", "", "() => "])
def test_a_generic_tagged_template_is_a_call(before, arguments):
    root = parsed(f"const rows = {before}db.$queryRaw<{arguments}>`DELETE FROM t WHERE id = ${{id}}`;\nnext();")
    tagged, following = nodes(root, "call_expression")
    assert text(callee(tagged)) == "db.$queryRaw"
    assert text(tagged.child_by_field_name("arguments")).startswith("`DELETE")
    assert line(following) == 2 + arguments.count("\n")


@pytest.mark.parametrize(
    ("source", "calls"),
    [
        ('f<typeof import("a")>("a");', ["f"]),
        ("if (i < a.length && j > (k)) g();", ["g"]),
        ("if (i < n || j > (k + 1)) g();", ["g"]),
        ("f<A & B>(x); f<'&&'>(x);", ["f", "f"]),
        ("if (a<b) g(); if (c > `x`) h();", ["g", "h"]),
        ("a<b && c > `x`;", []),
        ("const a = `<@${f(id)}>`, b = `x<y>`, c = '<T>`';", ["f"]),
        ("// db.raw<T>`x`\nconst f = <T>(x: T) => `${x}`;", []),
    ],
)
def test_calls_are_neither_lost_nor_made_up(source, calls):
    assert called(source) == calls


def test_an_ampersand_in_jsx_is_text():
    root = parsed('type A = B & C;\nconst a = <a href="?a=1&b=2">Drag & drop</a>;', "a.tsx")
    assert len(nodes(root, "intersection_type")) == len(nodes(root, "jsx_element")) == 1


def test_jsx_is_left_alone():
    assert len(nodes(parsed("const a = <b>(x) <i>`y`</i></b>;", "a.tsx"), "jsx_element")) == 2


@pytest.mark.parametrize(
    "statement", ["using r = f();", "await using r = f();", "using r: R = f();", "for (using r of f()) {}"]
)
def test_using_declares_a_variable(statement):
    root = parsed(f"class A {{ async m() {{ {statement} }} n() {{}} }}")
    assert nodes(root, "assignment_expression") == []
    assert [property_name(method) for method in nodes(root, "method_definition")] == ["m", "n"]
    assert statement.startswith("for") or property_name(nodes(root, "variable_declarator")[0]) == "r"


@pytest.mark.parametrize(
    "source",
    [
        'export type * from "./a"; export type * as b from "./b";',
        'export { a } from "./a.json" with { type: "json" };',
        'import defer * as a from "./a";',
        "interface A<in T, out U, in out V extends W> {}",
        "const using = 1; f(using); using.x();",
        "class A { static accessor a = 1; override accessor b = 2 }",
        "abstract class A { abstract accessor a: string; abstract override b: string; }",
        'type A = import("a").B[] | import("a").C<string> | keyof import("a").D;',
        "@a().b(c()) class A { @d(')')() m() {} }",
        "type A = [object: string, number?: number];",
        "type A = (string) => void; type B = (a, number) => void;",
        "const a = 'x\0y';",
    ],
)
def test_valid_code_that_the_grammar_refuses_is_read(source):
    root = parsed(f"{source}\nclass Last {{ m() {{ done(); }} }}")
    assert text(nodes(root, "call_expression")[-1]) == "done()"


def test_a_chained_decorator_keeps_its_first_call():
    (declaration,) = nodes(parsed("@Group({ name: 'a' })() class A {}"), "class_declaration")
    assert [text(one) for one in decorators(declaration)] == ["@Group({ name: 'a' })"]


@pytest.mark.parametrize("name", ["abstract", "accessor", "in_stock", "instanceof_kind", "in", "using", "in2"])
@pytest.mark.parametrize("end", ["", ";"])
@pytest.mark.parametrize(
    ("keyword", "kind"), [("interface", "property_signature"), ("class", "public_field_definition")]
)
def test_a_member_named_like_a_keyword_keeps_its_name(keyword, kind, name, end):
    root = parsed(f"{keyword} A {{\n  first: string{end}\n  {name}: boolean{end}\n  last?: number{end}\n}}")
    assert [property_name(member) for member in nodes(root, kind)] == ["first", name, "last"]


KEYWORDS = (
    "abstract accessor any as assert asserts async boolean declare from get global infer is keyof module namespace "
    "never number object of out override readonly require satisfies set string symbol type unique unknown using"
)
NEEDS_REPAIR = "if (i < unique.length && (override[key])) g();"


@pytest.mark.parametrize(
    "template",
    [
        "for (let i = 0; i < NAME.length; i++) g(NAME[i]);",
        "if (i < NAME) g();",
        "if (i < NAME[0]) g();",
        "g(i < NAME(a), j < NAME - 1);",
        "if (NAME && (NAME[a] || NAME[b])) g();",
        "a()\nNAME.b()\nNAME += 1",
        "let NAME: T; new NAME();",
        "g(async (NAME) => NAME)",
        "async (NAME) => NAME\ng()",
        "class A { constructor(private NAME: T) {} }",
        "function f(NAME): NAME is T {}",
        "type A = (NAME: T) => [NAME: T];",
        "type A = (typeof NAME)[number];",
        "type A = { [NAME in K]: string };",
        f"type A = {{ [NAME in K]: string }}; {NEEDS_REPAIR}",
        "export { NAME };",
    ],
)
def test_a_name_spelled_like_a_keyword_is_read_as_any_other_name(template):
    expected = str(parsed(template.replace("NAME", "plain")))
    for word in KEYWORDS.split():
        root = parsed(template.replace("NAME", word))
        assert str(root) == expected, word
        assert word in map(text, nodes(root, "identifier") + nodes(root, "type_identifier"))


@pytest.mark.parametrize(
    "source",
    [
        "declare const a: unique symbol; let b: unknown[], c: Map<string, never>;",
        "type A = readonly [string, number]; type B = keyof (A); type C = keyof\n A;",
        "class A extends B { override [key]() {} get [other]() { return 1 } async *all() {} }",
        "for (const a of [1]) g(async (b) => b as { c: any }, async <T>(d: T) => d);",
        "import type { A } from 'a'; const b = '\\never' satisfies\n A;",
    ],
)
def test_real_keywords_stay_keywords_beside_a_repaired_name(source):
    plain = NEEDS_REPAIR.replace("unique", "a").replace("override", "b")
    assert str(parsed(f"{source}\n{NEEDS_REPAIR}")) == str(parsed(f"{source}\n{plain}"))


@pytest.mark.parametrize(
    "broken", ["let a: keyof;", "type A = unique.B;", "f(unique override);", "if (i < unique.) {}"]
)
def test_a_repaired_name_does_not_hide_a_real_error(broken):
    diagnostics = []
    assert parse("a.ts", f"{NEEDS_REPAIR}\n\n{broken}\n".encode(), diagnostics).damaged
    assert [(one.code, one.line) for one in diagnostics] == [("syntax-error", 3)]


def test_a_repair_does_not_change_strings():
    root = parsed("export type * from './a';\nconst a = 'keep using abstract: it';")
    assert text(nodes(root, "string")[-1]) == "'keep using abstract: it'"


def test_a_large_file_is_repaired_too():
    root = parsed("const 가 = '나';\n" * 6000 + "interface A {\n a: 1\n in_stock: 2\n}\ndb.raw<Row>`x`;")
    assert property_name(nodes(root, "property_signature")[-1]) == "in_stock"
    assert text(callee(nodes(root, "call_expression")[0])) == "db.raw"


@pytest.mark.parametrize("broken", ["const = ;", "f(1, 2;", "if (a { b(); }", "<<<<<<< HEAD"])
def test_what_stays_broken_is_reported_with_its_line(broken):
    diagnostics = []
    file = parse("a.ts", f"const a = 1;\n\n{broken}\n".encode(), diagnostics)
    assert file.damaged
    assert [(one.code, one.file, one.line) for one in diagnostics] == [("syntax-error", "a.ts", 3)]
