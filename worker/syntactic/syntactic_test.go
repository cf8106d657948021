package syntactic

import (
	"strings"
	"testing"
)

var sources = map[string]string{
	"App.cs": `using N;
s.AddScoped<IA, A>(); /* s.AddScoped<IA, B>(); */ Log("s.AddScoped<IA, B>()", '"');
s.AddSingleton(typeof(IBox<>), typeof(Box<>));
s.Configure<O>(c.GetSection("http://o"));
app.MapGet("x", B.Run);`,
	"N.cs": `namespace N {
interface IA { } class A : IA { } class O { } interface IBox<out T> { } class Box<T> : IBox<T> where T : class { }
[Route("api/[controller]")] public class BController { public BController(IA a, IOptions<O> o, int n = 1) { }
  [HttpGet("{id}")] public Task<int> Get(int id) => 0; }
class B(IBox<A> box) : IRequestHandler<O, int> { DbSet<A> All; }
}`,
	"pkg/m.py": `from lib import g as h
class C:
    def __init__(self):
        self.f(len("f()"))  # h()
    def f(self): h()
def f():
    x = C()
    x.f()
f()`,
}

func TestEdges(t *testing.T) {
	var got strings.Builder
	for _, e := range Edges(sources) {
		got.WriteString("\n" + e.Type + " " + e.From + " " + e.To)
	}
	want := `
calls pkg.m pkg.m.f
calls pkg.m.C.__init__ <builtin>.len
calls pkg.m.C.__init__ pkg.m.C.f
calls pkg.m.C.f lib.g
calls pkg.m.f pkg.m.C.__init__
di_depends_on_impl type:N.B type:N.Box<T>
di_depends_on_impl type:N.BController type:N.A
di_injects type:N.B type:N.IBox<N.A>
di_injects type:N.BController type:N.IA
di_resolves_to type:N.IA type:N.A
di_resolves_to type:N.IBox<T> type:N.Box<T>
ef_entity type:N.B type:N.A
mediatr_handles type:N.O type:N.B
options_binds config:http://o type:N.O
options_consumes type:N.BController type:N.O
route_handles route:GET:/api/B/{id} method:N.BController.Get
route_handles route:GET:/x method:N.B.Run`
	if got.String() != want {
		t.Errorf("got%s\nwant%s", &got, want)
	}
}

// It runs inside the worker, where a panic would take more than one job with it.
func TestFilesThatAreCutShortGiveWholeEdges(t *testing.T) {
	for name, text := range sources {
		for end := range len(text) {
			for _, e := range Edges(map[string]string{name: text[:end]}) {
				if e.From == "" || e.To == "" || e.Type == "" {
					t.Fatalf("%q gives %v", text[:end], e)
				}
			}
		}
	}
}
