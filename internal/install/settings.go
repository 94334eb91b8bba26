package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	byteOrderMark = "\ufeff"
	space         = " \t\r\n"
)

// settings is a JSON file that may have comments. Edits preserve its layout.
type settings struct {
	path string
	root hujson.Value
	// bom, indent and newline are those of the file.
	bom, indent, newline string
}

func parseSettings(file userFile) (*settings, error) {
	doc := &settings{path: file.path, indent: "  ", newline: file.newline()}
	text, hasBOM := strings.CutPrefix(file.text, byteOrderMark)
	if hasBOM {
		doc.bom = byteOrderMark
	}
	if strings.TrimSpace(text) == "" {
		text = "{}" + doc.newline
	}
	if strings.Contains(text, "\x00") {
		return nil, doc.invalid("the file is not in UTF-8")
	}
	var err error
	if doc.root, err = hujson.Parse([]byte(text)); err != nil {
		return nil, doc.invalid(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	object, ok := doc.root.Value.(*hujson.Object)
	if !ok {
		return nil, doc.invalid("want a JSON object, as in {}")
	}
	if len(object.Members) > 0 {
		before := string(object.Members[0].Name.BeforeExtra)
		if i := strings.LastIndexByte(before, '\n'); i >= 0 && strings.Trim(before[i:], space) == "" {
			doc.indent = cmp.Or(before[i+1:], doc.indent)
		}
	}
	return doc, nil
}

func (s *settings) invalid(cause string) error {
	return fmt.Errorf("%s: %s\nhint: nothing was changed; correct the file and run this again", s.path, cause)
}

func (s *settings) String() string {
	return s.bom + s.root.String()
}

// member returns an object's last value for name, or nil.
func member(value *hujson.Value, name string) (found *hujson.Value) {
	if value == nil {
		return nil
	}
	if object, ok := value.Value.(*hujson.Object); ok {
		for i := range object.Members {
			if object.Members[i].Name.Value.(hujson.Literal).String() == name {
				found = &object.Members[i].Value
			}
		}
	}
	return found
}

// stringOf returns "" for nil, and for any type but a string.
func stringOf(value *hujson.Value) string {
	if value == nil || value.Value.Kind() != '"' {
		return ""
	}
	return value.Value.(hujson.Literal).String()
}

// elements returns an array's values, or nil for any other type.
func elements(value *hujson.Value) (found []*hujson.Value) {
	if value == nil || value.Value.Kind() != '[' {
		return nil
	}
	items, _ := itemsOf(value)
	for _, item := range items {
		found = append(found, item.value)
	}
	return found
}

// item is an object member or array element, with the comments and space before it.
type item struct {
	before *hujson.Extra
	value  *hujson.Value
}

// itemsOf returns a container's items, and the comments and space before its closing bracket.
func itemsOf(container *hujson.Value) (items []item, closing *hujson.Extra) {
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			items = append(items, item{&c.Members[i].Name.BeforeExtra, &c.Members[i].Value})
		}
		return items, &c.AfterExtra
	case *hujson.Array:
		for i := range c.Elements {
			items = append(items, item{&c.Elements[i].BeforeExtra, &c.Elements[i]})
		}
		return items, &c.AfterExtra
	}
	return nil, nil
}

// ensure returns an object's member, and adds it as empty if it is missing. It
// fails if the member has another type than empty.
func (s *settings) ensure(object *hujson.Value, depth int, name, empty string) (*hujson.Value, error) {
	if member(object, name) == nil {
		s.add(object, depth, name, empty)
	}
	value := member(object, name)
	if byte(value.Value.Kind()) != empty[0] {
		return nil, s.invalid(fmt.Sprintf("%s: want a value like %s", name, empty))
	}
	return value, nil
}

// add appends JSON to a container whose items are indented depth levels. Arrays ignore name.
func (s *settings) add(container *hujson.Value, depth int, name, compact string) {
	margin := strings.Repeat(s.indent, depth)
	var laidOut bytes.Buffer
	_ = json.Indent(&laidOut, []byte(compact), margin, s.indent)
	value, _ := hujson.Parse(bytes.ReplaceAll(laidOut.Bytes(), []byte("\n"), []byte(s.newline)))

	items, closing := itemsOf(container)
	comments := commentsOf(*closing)
	*closing = (*closing)[len(comments):]
	if len(items) == 0 {
		*closing = hujson.Extra(s.newline + strings.TrimPrefix(margin, s.indent))
	} else if items[len(items)-1].value.AfterExtra != nil {
		value.AfterExtra = hujson.Extra{} // keep the trailing comma
	}
	before := hujson.Extra(comments + s.newline + margin)
	switch c := container.Value.(type) {
	case *hujson.Object:
		c.Members = append(c.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: before, Value: hujson.String(name)}, Value: value})
		c.Members[len(c.Members)-1].Value.BeforeExtra = hujson.Extra(" ")
	case *hujson.Array:
		value.BeforeExtra = before
		c.Elements = append(c.Elements, value)
	}
}

// addAfter inserts a string member after the one that has the given value, with the same margin.
func (s *settings) addAfter(container, previous *hujson.Value, name, text string) {
	items, _ := itemsOf(container)
	i := slices.IndexFunc(items, func(it item) bool { return it.value == previous })
	before := string(*items[i].before)
	margin := before[len(strings.TrimRight(before, " \t")):]
	if strings.Contains(before, "\n") {
		margin = s.newline + margin
	}
	added := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: hujson.Extra(margin), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: hujson.String(text)},
	}
	if previous.AfterExtra != nil {
		added.Value.AfterExtra = hujson.Extra{} // keep a trailing comma
	}
	object := container.Value.(*hujson.Object)
	object.Members = slices.Insert(object.Members, i+1, added)
}

// remove deletes a value from its container, and keeps the comments around it.
func (s *settings) remove(container, value *hujson.Value) {
	items, closing := itemsOf(container)
	i, next := slices.IndexFunc(items, func(it item) bool { return it.value == value }), closing
	if i+1 < len(items) {
		next = items[i+1].before
	} else if i > 0 && value.AfterExtra != nil && items[i-1].value.AfterExtra == nil {
		items[i-1].value.AfterExtra = hujson.Extra{}
	}
	switch c := container.Value.(type) {
	case *hujson.Object:
		name := c.Members[i].Name
		s.keepComments(next, name.BeforeExtra, name.AfterExtra, value.BeforeExtra, value.AfterExtra)
		c.Members = slices.Delete(c.Members, i, i+1)
	case *hujson.Array:
		s.keepComments(next, value.BeforeExtra, value.AfterExtra)
		c.Elements = slices.Delete(c.Elements, i, i+1)
	}
	if isEmpty(container) {
		*closing = nil
	}
}

// keepComments moves the comments in the deleted gaps to the start of next.
func (s *settings) keepComments(next *hujson.Extra, gaps ...hujson.Extra) {
	for _, gap := range slices.Backward(gaps) {
		comments := commentsOf(gap)
		if strings.Contains(comments, "//") && !bytes.HasPrefix(*next, []byte(s.newline)) {
			comments += s.newline // or what follows would join the comment
		}
		*next = append(hujson.Extra(comments), *next...)
	}
}

func (s *settings) removeIfEmpty(container, value *hujson.Value) {
	if isEmpty(value) {
		s.remove(container, value)
	}
}

// isEmpty reports whether a container holds nothing, not even a comment.
func isEmpty(container *hujson.Value) bool {
	items, closing := itemsOf(container)
	return len(items) == 0 && commentsOf(*closing) == ""
}

func commentsOf(extra hujson.Extra) string {
	return strings.TrimRight(string(extra), space)
}

func jsonString(text string) string {
	return string(hujson.String(text))
}
