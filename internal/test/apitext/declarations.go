package main

import (
	"fmt"
	"go/types"
	"slices"
)

// A listing collects the lines of one package.
type listing struct {
	pkg   *types.Package
	lines []string
}

// declarations returns a sorted line for each exported name, field and method of pkg.
func declarations(pkg *types.Package) []string {
	l := &listing{pkg: pkg}
	for _, name := range pkg.Scope().Names() {
		if object := pkg.Scope().Lookup(name); object.Exported() {
			l.object(object)
		}
	}
	slices.Sort(l.lines)
	return l.lines
}

func (l *listing) add(format string, args ...any) {
	l.lines = append(l.lines, fmt.Sprintf(format, args...))
}

func (l *listing) qualifier(pkg *types.Package) string {
	if pkg == l.pkg {
		return ""
	}
	return pkg.Name()
}

func (l *listing) text(t types.Type) string { return types.TypeString(t, l.qualifier) }

func (l *listing) signature(f types.Object) string { return f.Name() + l.text(f.Type())[len("func"):] }

func (l *listing) object(object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		l.add("const %s %s = %s", object.Name(), l.text(object.Type()), object.Val().ExactString())
	case *types.TypeName:
		if object.IsAlias() {
			l.add("type %s = %s", object.Name(), l.text(types.Unalias(object.Type())))
		} else {
			l.named(object.Name(), object.Type())
		}
	default:
		l.add("%s", types.ObjectString(object, l.qualifier))
	}
}

func (l *listing) named(name string, t types.Type) {
	receiver := types.Type(types.NewPointer(t))
	switch underlying := t.Underlying().(type) {
	case *types.Interface:
		l.add("type %s interface", l.text(t))
		receiver = t
	case *types.Struct:
		if types.Comparable(t) {
			l.add("type %s struct, comparable", l.text(t))
		} else {
			l.add("type %s struct", l.text(t))
		}
		for field := range underlying.Fields() {
			if field.Exported() {
				l.add("type %s field %s %s", name, field.Name(), l.text(field.Type()))
			}
		}
	default:
		l.add("type %s %s", l.text(t), l.text(underlying))
	}
	ofValue := types.NewMethodSet(t)
	for selection := range types.NewMethodSet(receiver).Methods() {
		method := selection.Obj()
		switch {
		case !method.Exported():
		case ofValue.Lookup(method.Pkg(), method.Name()) != nil:
			l.add("type %s method %s", name, l.signature(method))
		default:
			l.add("type %s pointer method %s", name, l.signature(method))
		}
	}
}
