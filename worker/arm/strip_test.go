package arm

import "testing"

func TestStrip(t *testing.T) {
	for source, want := range map[string]string{
		"/// <summary/>\r\npublic  class A /* b */ : B\n{\n\tint x ; // c\n}\n": "public class A:B{int x;}",
		"int/**/x = a - -b + +c / *p;":                                          "int x=a- -b+ +c/ *p;",
		"x = a ? .5 : 1 .ToString();":                                           "x=a? .5:1 .ToString();",
		"return @class is \"a\" or $\"b\";":                                     "return @class is \"a\" or $\"b\";",
		"int a;\n  #region It's // so\n int b;\n#endregion":                     "int a;\n#region It's // so\nint b;\n#endregion\n",
		"#if false\n it's no code\n#endif\n// c\nint a;":                        "#if false\nit's no code\n#endif\nint a;",
		"a /* never closed":                                                     "a",
	} {
		if got := strip(source); got != want {
			t.Errorf("%q became %q, want %q", source, got, want)
		}
	}
}

func TestStripKeepsLiterals(t *testing.T) {
	for _, literal := range []string{
		`""`, `"a  // b"`, `"/* a */ \" // \\"`, `'"'`, `'\''`, `' '`, `"# a"`,
		`@"a \"`, "@\"a \"\" // b\n  # c\"", `@""""`,
		`$"{a + " // "}  {{ // }} {b:d // 'x}"`, `$"{(a ? "}" : '"')} // b"`, `$"{$"{ "a  b" }"} /* c */"`, `$"{{{a}}}  "`,
		`$@"\{ a /* " */ } "" // b"`, `@$"{a}\"`,
		"\"\"\"\n  a \"\" // b\n  \\\"\"\"", `""""a """ // b""""`, `$$"""{ " {{ """a  b""" }} // c"""`,
	} {
		if got, want := strip("f( "+literal+" , 1 ) ; // gone"), "f("+literal+",1);"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		for end := range literal {
			strip(literal[:end]) // a file may end anywhere
		}
	}
}
