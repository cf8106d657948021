package syntactic

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// wiring is the C# types of a tree, and the edges found among them so far.
type wiring struct {
	*edges
	bySimpleName map[string][]*csType
	// registered are the implementations of each service.
	registered map[string][]string
}

func (e *edges) addWiring(files []*csFile) {
	w := wiring{e, map[string][]*csType{}, map[string][]string{}}
	for _, f := range files {
		for _, t := range f.types {
			w.bySimpleName[t.name] = append(w.bySimpleName[t.name], t)
		}
	}
	for _, f := range files {
		w.addSetUp(f)
	}
	for _, f := range files {
		for _, t := range f.types {
			if t.isClass {
				w.addInjections(f, t)
				w.addRoles(f, t)
				w.addActions(f, t)
			}
		}
	}
}

// declared finds the type of the tree that a name means in a file: one in scope, or else the first so called.
func (w wiring) declared(f *csFile, written string) *csType {
	name, _, _ := strings.Cut(strings.TrimSpace(written), "<")
	candidates := w.bySimpleName[name[strings.LastIndexByte(name, '.')+1:]]
	for _, scope := range append(slices.Clone(f.scopes), "") {
		if i := slices.IndexFunc(candidates, func(t *csType) bool { return t.full == scope+name }); i >= 0 {
			return candidates[i]
		}
	}
	return cmp.Or(candidates...)
}

// id names a type as edges do, or is "" for one that the tree does not declare.
func (w wiring) id(f *csFile, written string) string {
	t := w.declared(f, written)
	if t == nil {
		return ""
	}
	_, list, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(written), ">"), "<")
	if strings.Trim(list, ", ") == "" {
		return t.id()
	}
	arguments := split(list)
	for i, argument := range arguments {
		arguments[i] = cmp.Or(strings.TrimPrefix(w.id(f, argument), "type:"), argument)
	}
	return "type:" + t.full + "<" + strings.Join(arguments, ", ") + ">"
}

var (
	setUpCall    = regexp.MustCompile(`\.(\w+)(?:<([^()=;]*)>)?\s*\(`)
	registration = regexp.MustCompile(`^(?:Try)?Add(?:Keyed)?(?:Scoped|Singleton|Transient)$`)
	namedType    = regexp.MustCompile(`(?:typeof\(|new\s+)([\pL\w.]+(?:<[^()]*>)?)`)
	section      = regexp.MustCompile(`^[^;]*?(?:Section|BindConfiguration)\("([^"]+)"`)
	mapped       = regexp.MustCompile(`^Map(Get|Post|Put|Patch|Delete)$`)
	handler      = regexp.MustCompile(`^\(\s*"([^"]*)"\s*,\s*(?:([\pL\w.]+)\s*\))?`)
)

// served are the calls that hand a type to the host, with the service and the type of the edge.
var served = map[string][2]string{
	"AddHostedService": {"service:IHostedService", "hosted_service"},
	"MapHub":           {"service:SignalR", "signalr_endpoint"},
	"MapGrpcService":   {"service:gRPC", "grpc_endpoint"},
}

// addSetUp reads the calls that register services, bind options and map routes.
func (w wiring) addSetUp(f *csFile) {
	for _, m := range setUpCall.FindAllStringSubmatchIndex(f.shape, -1) {
		method, open := f.shape[m[2]:m[3]], m[1]-1
		var types []string
		if m[4] >= 0 {
			types = split(f.shape[m[4]:m[5]])
		}
		id := func(i int) string {
			if len(types) == 0 {
				return ""
			}
			return w.id(f, types[min(i, len(types)-1)])
		}
		switch {
		case registration.MatchString(method):
			for _, named := range namedType.FindAllStringSubmatch(f.inside(open), 2) {
				types = append(types, named[1])
			}
			w.add(id(0), id(1), "di_resolves_to")
			w.registered[id(0)] = append(w.registered[id(0)], id(1))
		case method == "Decorate":
			w.add(id(0), id(1), "di_decorates")
		case method == "Configure" || method == "AddOptions":
			if name := section.FindStringSubmatch(f.code[open:]); name != nil {
				w.add("config:"+name[1], id(0), "options_binds")
			}
		case mapped.MatchString(method):
			if h := handler.FindStringSubmatch(f.code[open:]); h != nil {
				w.add(route(method[len("Map"):], h[1]), w.method(f, open, h[2]), "route_handles")
			}
		default:
			w.add(served[method][0], id(0), served[method][1])
		}
	}
}

// method names a handler that is written at an offset. A lambda has the empty name.
func (w wiring) method(f *csFile, offset int, written string) string {
	owner, dot := f.typeAt(offset), strings.LastIndexByte(written, '.')
	if dot >= 0 {
		owner = w.declared(f, written[:dot])
	}
	return "method:" + cmp.Or(owner, &csType{full: "Program"}).full + "." + written[dot+1:]
}

func route(verb string, parts ...string) string {
	segments := strings.FieldsFunc(strings.Join(parts, "/"), func(r rune) bool { return r == '/' })
	return "route:" + strings.ToUpper(verb) + ":/" + strings.Join(segments, "/")
}

var options = regexp.MustCompile(`^IOptions(?:Snapshot|Monitor)?<(.+)>$`)

func (w wiring) addInjections(f *csFile, t *csType) {
	for _, parameter := range t.parameters {
		if m := options.FindStringSubmatch(parameter); m != nil {
			w.add(t.id(), w.id(f, m[1]), "options_consumes")
		} else if declared := w.declared(f, parameter); declared != nil {
			service := w.id(f, parameter)
			w.add(t.id(), service, "di_injects")
			for _, implementation := range slices.Concat(w.registered[service], w.registered[declared.id()]) {
				w.add(t.id(), implementation, "di_depends_on_impl")
			}
		}
	}
}

var (
	role  = regexp.MustCompile(`\b(IRequestHandler|INotificationHandler|IEntityTypeConfiguration|IPipelineBehavior)<([\pL\w.]+)`)
	dbSet = regexp.MustCompile(`\bDbSet<([\pL\w.]+)>`)
)

// addRoles reads what a class is to MediatR and Entity Framework.
func (w wiring) addRoles(f *csFile, t *csType) {
	for _, m := range role.FindAllStringSubmatch(t.bases, -1) {
		switch m[1] {
		case "IPipelineBehavior":
			w.add("service:IPipelineBehavior", t.id(), "pipeline_behavior")
		case "IEntityTypeConfiguration":
			w.add(w.id(f, m[2]), t.id(), "ef_configures")
		default:
			w.add(w.id(f, m[2]), t.id(), "mediatr_handles")
		}
	}
	for _, m := range dbSet.FindAllStringSubmatch(f.shape[t.start:t.end], -1) {
		w.add(t.id(), w.id(f, m[1]), "ef_entity")
	}
}

var (
	routePrefix = regexp.MustCompile(`\bRoute\("([^"]*)"`)
	action      = regexp.MustCompile(`\[Http(Get|Post|Put|Patch|Delete)(?:\("([^"]*)"[^\]]*)?\](?:\s*\[[^\]]*\])*[^(){};=]*?([\pL\w]+)\s*\(`)
)

func (w wiring) addActions(f *csFile, t *csType) {
	for _, m := range action.FindAllStringSubmatch(f.code[t.start:t.end], -1) {
		template := m[2]
		if prefix := routePrefix.FindStringSubmatch(t.attributes); prefix != nil && !strings.HasPrefix(template, "/") {
			template = prefix[1] + "/" + template
		}
		template = strings.NewReplacer("[controller]", strings.TrimSuffix(t.name, "Controller"), "[action]", m[3]).Replace(template)
		w.add(route(m[1], template), "method:"+t.full+"."+m[3], "route_handles")
	}
}
