package syntax

// Walk calls visit for node and, where visit returns true, for all inside it,
// in source order except that a command's redirections come last. A node is a
// *List, *AndOr, *Pipeline, *Stmt, [Command], *Cond, *Assign, *Redirect, *Word or [Part].
// The parser has bounded the depth.
func Walk(node any, visit func(node any) bool) {
	if !visit(node) {
		return
	}
	switch n := node.(type) {
	case *List:
		walkEach(visit, n.Items...)
	case *AndOr:
		walkEach(visit, n.Pipelines...)
	case *Pipeline:
		walkEach(visit, n.Stages...)
	case *Stmt:
		Walk(n.Cmd, visit)
		walkEach(visit, n.Redirs...)
	case *Cond:
		walkEach(visit, n.Terms...)
		walkEach(visit, n.Left, n.Right)
	case *Assign:
		walkEach(visit, n.Index, n.Value)
		for _, element := range n.Elements {
			Walk(element.Word, visit)
		}
	case *Redirect:
		if n.Body != nil {
			Walk(n.Body, visit) // the delimiter is never expanded
		} else {
			Walk(n.Word, visit)
		}
	case *Word:
		walkEach(visit, n.Parts...)
	case *DoubleQuoted:
		walkEach(visit, n.Parts...)
	case *CmdSubst:
		Walk(n.Body, visit)
	case *ProcSubst:
		Walk(n.Body, visit)
	case *Arith:
		Walk(n.Expr, visit)
	case *Param:
		walkEach(visit, n.Index, n.Arg, n.Arg2)
	case Command:
		walkCommand(n, visit)
	}
}

func walkCommand(cmd Command, visit func(any) bool) {
	switch c := cmd.(type) {
	case *Simple:
		walkEach(visit, c.Assigns...)
		walkEach(visit, c.Words...)
	case *Group:
		Walk(c.Body, visit)
	case *Subshell:
		Walk(c.Body, visit)
	case *If:
		for _, branch := range c.Branches {
			walkEach(visit, branch.Cond, branch.Body)
		}
		walkEach(visit, c.Else)
	case *While:
		walkEach(visit, c.Cond, c.Body)
	case *For:
		walkEach(visit, c.Words...)
		Walk(c.Body, visit)
	case *ArithFor:
		walkEach(visit, c.Init, c.Cond, c.Step)
		Walk(c.Body, visit)
	case *Case:
		Walk(c.Word, visit)
		for _, item := range c.Items {
			walkEach(visit, item.Patterns...)
			Walk(item.Body, visit)
		}
	case *ArithCommand:
		Walk(c.Expr, visit)
	case *CondCommand:
		Walk(c.Expr, visit)
	case *FuncDef:
		Walk(c.Body, visit)
	case *Coproc:
		Walk(c.Body, visit)
	}
}

// walkEach skips nil nodes.
func walkEach[T comparable](visit func(any) bool, nodes ...T) {
	var none T
	for _, node := range nodes {
		if node != none {
			Walk(node, visit)
		}
	}
}
