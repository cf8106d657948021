package oracle

import (
	"strings"
	"testing"

	"assay/proto"
)

func TestTellsTheChangesOwnTests(t *testing.T) {
	const before = `class CartTests
{
    Cart cart = new Cart();

    [Fact]
    public void Is_empty()
    {
        Assert.Empty(cart);
    }

    [Theory]
    [InlineData(1)]
    public void Adds(int n) =>
        Assert.True(cart.Add(n));
}`
	const added = "\n\n    [Fact]\n    public void Clears()\n    {\n        cart.Clear();\n    }\n}"
	for name, c := range map[string]struct{ after, want string }{
		"a new test":          {strings.TrimSuffix(before, "\n}") + added, "Clears"},
		"a new case":          {strings.Replace(before, "[Theory]", "[Theory]\n    [InlineData(2)]", 1), "Adds"},
		"a body, with tabs":   {strings.NewReplacer("Empty(cart)", "Empty(cart.Lines)", "    ", "\t", "\n", "\r\n").Replace(before), "Is_empty"},
		"only what they use":  {strings.Replace(before, "new Cart()", "Cart.Create()", 1), "Is_empty Adds"},
		"a file without them": {"class Helper { }", "Is_empty Adds Clears Is_empty"},
	} {
		project := new(proto.TestProject)
		for _, test := range []string{"Shop.CartTests.Is_empty", "Shop.Outer+CartTests.Adds", "Shop.CartTests.Clears",
			"Shop.OrderTests.Is_empty"} {
			project.Expected = append(project.Expected, &proto.ExpectedTest{Name: test, FailToPass: true})
		}
		keepOwn(project, []*testSource{newTestSource(before, c.after)})
		var own []string
		for _, test := range project.Expected {
			if test.FailToPass {
				own = append(own, test.Name[strings.LastIndexByte(test.Name, '.')+1:])
			}
		}
		if got := strings.Join(own, " "); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}
