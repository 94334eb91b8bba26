package scaffold

import (
	"go/ast"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// goRouters follows the routers of net/http, chi, gin, echo, fiber and gorilla/mux.
type goRouters struct {
	// funcs holds nil for a name that several functions share.
	funcs  map[string]*ast.FuncDecl
	routes []route
	// visits bounds the work on functions that call each other.
	visits int
}

// goScope knows the prefix and guard of a function's routers, by their names.
type goScope struct {
	base    route
	routers map[string]route
}

const maxGoVisits = 10_000

func goRoutes(sources []*ast.File) []route {
	g := goRouters{funcs: map[string]*ast.FuncDecl{}}
	var all []*ast.FuncDecl
	mounted := map[string]bool{}
	for _, source := range sources {
		for _, decl := range source.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
				_, shared := g.funcs[fn.Name.Name]
				if g.funcs[fn.Name.Name] = fn; shared {
					g.funcs[fn.Name.Name] = nil
				}
				all = append(all, fn)
				for name := range mounts(fn.Body) {
					mounted[name] = true
				}
			}
		}
	}
	for _, fn := range all {
		// Only their callers know where the others' routes go.
		if !mounted[fn.Name.Name] && !takesGroup(fn) {
			g.visit(fn.Body, goScope{routers: map[string]route{}}, 0)
		}
	}
	return g.routes
}

// mounts gives the prefix of each function or variable that is mounted under one.
func mounts(body ast.Node) map[string]string {
	prefixes := map[string]string{}
	for node := range ast.Preorder(body) {
		if call, ok := node.(*ast.CallExpr); ok && isMount(call) {
			prefixes[lastName(call.Args[1])] = stringArgument(call)
		}
	}
	return prefixes
}

func isMount(call *ast.CallExpr) bool {
	return len(call.Args) == 2 && slices.Contains([]string{"Mount", "Route", "StripPrefix"}, lastName(call.Fun))
}

func takesGroup(fn *ast.FuncDecl) bool {
	return slices.ContainsFunc(fn.Type.Params.List, func(param *ast.Field) bool {
		return slices.Contains([]string{"RouterGroup", "IRouter", "IRoutes", "Group", "Router"}, lastName(param.Type))
	})
}

func (g *goRouters) visit(body ast.Node, scope goScope, depth int) {
	if g.visits++; depth > maxNesting || g.visits > maxGoVisits {
		return
	}
	mounted := mounts(body)
	ast.Inspect(body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.AssignStmt:
			name := lastName(node.Lhs[0])
			scope.routers[name] = scope.router(node.Rhs[0]).below(mounted[name], false)
		case *ast.CallExpr:
			return g.call(node, scope, depth)
		}
		return true
	})
}

// call reports whether the call's parts are still to be looked into.
func (g *goRouters) call(call *ast.CallExpr, scope goScope, depth int) bool {
	name, on := lastName(call.Fun), scope.router(receiver(call))
	switch {
	case name == "Use":
		scope.routers[lastName(receiver(call))] = on.below("", mentionsGuard(call.Args))
	case name == "Methods":
		return mentions(call, "GET", "MethodGet")
	case isMount(call):
		g.enter(call.Args[1], on.below(stringArgument(call), false), depth)
		return false
	case name == "Group" && len(call.Args) == 1 && stringArgument(call) == "":
		g.enter(call.Args[0], on, depth)
		return false
	case len(call.Args) >= 2 && slices.Contains([]string{"Get", "GET", "Handle", "HandleFunc"}, name):
		g.add(call, on)
	case g.funcs[name] != nil && takesGroup(g.funcs[name]):
		g.visit(g.funcs[name].Body, scope.passedTo(g.funcs[name], call), depth+1)
	}
	return true
}

func (g *goRouters) enter(fn ast.Expr, base route, depth int) {
	if body := g.body(fn); body != nil {
		g.visit(body, goScope{base, map[string]route{}}, depth+1)
	}
}

func (g *goRouters) body(fn ast.Expr) *ast.BlockStmt {
	if literal, ok := fn.(*ast.FuncLit); ok {
		return literal.Body
	}
	if named := g.funcs[lastName(fn)]; named != nil {
		return named.Body
	}
	return nil
}

func (g *goRouters) add(call *ast.CallExpr, on route) {
	path, saysGet := strings.CutPrefix(stringArgument(call), "GET ")
	if strings.HasPrefix(lastName(call.Fun), "Handle") {
		if !strings.HasPrefix(path, "/") || path != "/" && strings.HasSuffix(path, "/") {
			return // another method, or a whole tree
		}
		handler := g.body(call.Args[len(call.Args)-1])
		if !saysGet && handler != nil && mentions(handler, "POST", "MethodPost") && !mentions(handler, "GET", "MethodGet") {
			return
		}
	} else if _, literal := call.Args[0].(*ast.BasicLit); !literal || path != "" && path[0] != '/' {
		return
	}
	if g.onlyRedirects(call.Args[len(call.Args)-1]) {
		return
	}
	guarded := mentionsGuard(call.Args[1:])
	if path = strings.TrimSuffix(path, "{$}"); path == "" {
		g.routes = append(g.routes, on.below("", guarded))
	} else {
		g.routes = append(g.routes, on.then(path, guarded))
	}
}

func (g *goRouters) onlyRedirects(handler ast.Expr) bool {
	if body := g.body(handler); body != nil && len(body.List) > 0 {
		return mentions(body.List[len(body.List)-1], "Redirect")
	}
	return lastName(handler) == "RedirectHandler"
}

// router evaluates an expression such as api.Group("/v1").With(auth).
func (s goScope) router(expr ast.Expr) route {
	call, isCall := expr.(*ast.CallExpr)
	if !isCall {
		if known, ok := s.routers[lastName(expr)]; ok {
			return known
		}
		return s.base
	}
	on := s.router(receiver(call))
	switch lastName(call.Fun) {
	case "Group", "PathPrefix":
		if len(call.Args) > 0 {
			if _, literal := call.Args[0].(*ast.BasicLit); !literal {
				return on.below(unknowable, false)
			}
		}
		return on.below(stringArgument(call), mentionsGuard(call.Args))
	case "With", "Use", "Subrouter":
		return on.below("", mentionsGuard(call.Args))
	default:
		return s.base
	}
}

func (s goScope) passedTo(fn *ast.FuncDecl, call *ast.CallExpr) goScope {
	inner := goScope{s.base, maps.Clone(s.routers)}
	args := call.Args
	for _, param := range fn.Type.Params.List {
		for _, name := range param.Names {
			if len(args) > 0 {
				inner.routers[name.Name], args = s.router(args[0]), args[1:]
			}
		}
	}
	return inner
}

func receiver(call *ast.CallExpr) ast.Expr {
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		return selector.X
	}
	return nil
}

// lastName is the c of a.b.c, *a.c and a.c().
func lastName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.SelectorExpr:
		return expr.Sel.Name
	case *ast.StarExpr:
		return lastName(expr.X)
	case *ast.CallExpr:
		return lastName(expr.Fun)
	default:
		return ""
	}
}

// stringArgument is the call's first argument, if that is a literal.
func stringArgument(call *ast.CallExpr) string {
	if len(call.Args) == 0 {
		return ""
	}
	literal, ok := call.Args[0].(*ast.BasicLit)
	if !ok {
		return ""
	}
	text, _ := strconv.Unquote(literal.Value)
	return text
}

// mentions reports whether one of the words is a name or a string in the node.
func mentions(root ast.Node, words ...string) bool {
	for node := range ast.Preorder(root) {
		name, isName := node.(*ast.Ident)
		literal, isLiteral := node.(*ast.BasicLit)
		if isName && slices.Contains(words, name.Name) || isLiteral && slices.Contains(words, strings.Trim(literal.Value, `"`)) {
			return true
		}
	}
	return false
}

func mentionsGuard(args []ast.Expr) bool {
	found := false
	for _, arg := range args {
		ast.Inspect(arg, func(node ast.Node) bool {
			name, isName := node.(*ast.Ident)
			_, isHandler := node.(*ast.FuncLit)
			found = found || isName && guard().MatchString(name.Name)
			return !isHandler
		})
	}
	return found
}
