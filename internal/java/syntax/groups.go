package syntax

import "strings"

// A group is some kinds of node. Several can be joined with "|".
type group uint8

const (
	typeGroup group = 1 << iota
	methodGroup
	otherMemberGroup
	statementGroup
	blockGroup
	classBodyGroup
)

func (n *Node) isIn(g group) bool { return n != nil && n.group&g != 0 }

func groupOf(kind string) group {
	switch kind {
	case "class_declaration", "interface_declaration", "enum_declaration", "record_declaration", "annotation_type_declaration":
		return typeGroup
	case "method_declaration", "constructor_declaration", "compact_constructor_declaration":
		return methodGroup
	case "field_declaration", "constant_declaration", "enum_constant", "static_initializer", "annotation_type_element_declaration",
		"import_declaration", "module_import_declaration", "package_declaration":
		return otherMemberGroup
	case "local_variable_declaration", "explicit_constructor_invocation":
		return statementGroup
	case "block", "constructor_body", "switch_block_statement_group", "switch_block", "enum_body_declarations", "program":
		return blockGroup
	case "class_body", "interface_body":
		return blockGroup | classBodyGroup
	case "enum_body", "annotation_type_body":
		return classBodyGroup
	}
	if strings.HasSuffix(kind, "_statement") {
		return statementGroup
	}
	return 0
}

// isSyntaxKind reports whether a leaf whose text is its kind is a bare keyword, operator or punctuation.
func isSyntaxKind(kind string) bool {
	switch kind {
	case "this", "super", "true", "false", "identifier":
		return false
	}
	return true
}
