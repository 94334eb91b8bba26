package routes

import (
	"go/ast"
	"maps"
	"slices"
	"strconv"
	"strings"
)

type goReader struct {
	// funcs maps names to functions. A name that several functions share maps to nil.
	funcs  map[string]*ast.FuncDecl
	routes []Route
	// visits limits the work on mutually recursive functions.
	visits int
}

// goScope holds the path prefix and login requirement of each router variable in a function.
type goScope struct {
	base    Route
	routers map[string]Route
}

const maxGoVisits = 10_000

// Go reads the routes of net/http, chi, gin, echo, fiber and gorilla/mux.
func Go(sources []*ast.File) []Route {
	g := goReader{funcs: map[string]*ast.FuncDecl{}}
	var all []*ast.FuncDecl
	mounted := map[string]bool{}
	for _, file := range sources {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Body != nil {
				_, shared := g.funcs[fn.Name.Name]
				if g.funcs[fn.Name.Name] = fn; shared {
					g.funcs[fn.Name.Name] = nil
				}
				all = append(all, fn)
				for name := range mountPrefixes(fn.Body) {
					mounted[name] = true
				}
			}
		}
	}
	for _, fn := range all {
		// Other functions are visited from their callers, which supply the prefix.
		if !mounted[fn.Name.Name] && !takesGroup(fn) {
			g.visit(fn.Body, goScope{routers: map[string]Route{}}, 0)
		}
	}
	return g.routes
}

// mountPrefixes maps each mounted function or variable to its path prefix.
func mountPrefixes(body ast.Node) map[string]string {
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

func (g *goReader) visit(body ast.Node, scope goScope, depth int) {
	if g.visits++; depth > maxNesting || g.visits > maxGoVisits {
		return
	}
	mounted := mountPrefixes(body)
	ast.Inspect(body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.AssignStmt:
			name := lastName(node.Lhs[0])
			scope.routers[name] = scope.router(node.Rhs[0]).join(mounted[name], false)
		case *ast.CallExpr:
			return g.visitCall(node, scope, depth)
		}
		return true
	})
}

// visitCall reports whether to descend into the call's children.
func (g *goReader) visitCall(call *ast.CallExpr, scope goScope, depth int) bool {
	name, router := lastName(call.Fun), scope.router(receiver(call))
	switch {
	case name == "Use":
		scope.routers[lastName(receiver(call))] = router.join("", mentionsAuth(call.Args))
	case name == "Methods":
		return mentions(call, "GET", "MethodGet")
	case isMount(call):
		g.visitMounted(call.Args[1], router.join(stringArgument(call), false), depth)
		return false
	case name == "Group" && len(call.Args) == 1 && stringArgument(call) == "":
		g.visitMounted(call.Args[0], router, depth)
		return false
	case len(call.Args) >= 2 && slices.Contains([]string{"Get", "GET", "Handle", "HandleFunc"}, name):
		g.addRoute(call, router)
	case g.funcs[name] != nil && takesGroup(g.funcs[name]):
		g.visit(g.funcs[name].Body, scope.calleeScope(g.funcs[name], call), depth+1)
	}
	return true
}

func (g *goReader) visitMounted(fn ast.Expr, base Route, depth int) {
	if body := g.funcBody(fn); body != nil {
		g.visit(body, goScope{base, map[string]Route{}}, depth+1)
	}
}

func (g *goReader) funcBody(fn ast.Expr) *ast.BlockStmt {
	if literal, ok := fn.(*ast.FuncLit); ok {
		return literal.Body
	}
	if named := g.funcs[lastName(fn)]; named != nil {
		return named.Body
	}
	return nil
}

func (g *goReader) addRoute(call *ast.CallExpr, router Route) {
	path, saysGet := strings.CutPrefix(stringArgument(call), "GET ")
	if strings.HasPrefix(lastName(call.Fun), "Handle") {
		if !strings.HasPrefix(path, "/") || path != "/" && strings.HasSuffix(path, "/") {
			return // another HTTP method, or a subtree pattern
		}
		handler := g.funcBody(call.Args[len(call.Args)-1])
		if !saysGet && handler != nil && mentions(handler, "POST", "MethodPost") && !mentions(handler, "GET", "MethodGet") {
			return
		}
	} else if _, literal := call.Args[0].(*ast.BasicLit); !literal || path != "" && path[0] != '/' {
		return
	}
	if g.onlyRedirects(call.Args[len(call.Args)-1]) {
		return
	}
	needsLogin := mentionsAuth(call.Args[1:])
	if path = strings.TrimSuffix(path, "{$}"); path == "" {
		g.routes = append(g.routes, router.join("", needsLogin))
	} else {
		g.routes = append(g.routes, router.joinKeepingSlash(path, needsLogin))
	}
}

func (g *goReader) onlyRedirects(handler ast.Expr) bool {
	if body := g.funcBody(handler); body != nil && len(body.List) > 0 {
		return mentions(body.List[len(body.List)-1], "Redirect")
	}
	return lastName(handler) == "RedirectHandler"
}

// router evaluates an expression such as api.Group("/v1").With(auth).
func (s goScope) router(expr ast.Expr) Route {
	call, isCall := expr.(*ast.CallExpr)
	if !isCall {
		if known, ok := s.routers[lastName(expr)]; ok {
			return known
		}
		return s.base
	}
	base := s.router(receiver(call))
	switch lastName(call.Fun) {
	case "Group", "PathPrefix":
		if len(call.Args) > 0 {
			if _, literal := call.Args[0].(*ast.BasicLit); !literal {
				return base.join(dynamicPart, false)
			}
		}
		return base.join(stringArgument(call), mentionsAuth(call.Args))
	case "With", "Use", "Subrouter":
		return base.join("", mentionsAuth(call.Args))
	default:
		return s.base
	}
}

func (s goScope) calleeScope(fn *ast.FuncDecl, call *ast.CallExpr) goScope {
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

// lastName returns c for a.b.c, *a.c and a.c().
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

func mentionsAuth(args []ast.Expr) bool {
	found := false
	for _, arg := range args {
		ast.Inspect(arg, func(node ast.Node) bool {
			name, isName := node.(*ast.Ident)
			_, isHandler := node.(*ast.FuncLit)
			found = found || isName && authCheck().MatchString(name.Name)
			return !isHandler
		})
	}
	return found
}
