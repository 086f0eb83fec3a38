// Package keyvalue reads and changes a struct of settings as people type them: KEY=VALUE.
// A key is the path of JSON names to a field, joined by dots. A field that is a [flag.Value] reads and writes itself.
package keyvalue

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

// auto is typed to clear an optional setting, which is a pointer, so that the program chooses its value.
const auto = "auto"

// A Pair is one setting.
type Pair struct{ Key, Value string }

// Parse reads pairs written as KEY=VALUE.
func Parse(texts ...string) ([]Pair, error) {
	pairs := make([]Pair, len(texts))
	for i, text := range texts {
		key, value, ok := strings.Cut(text, "=")
		if !ok {
			return nil, fmt.Errorf("write a setting as KEY=VALUE, not %q", text)
		}
		pairs[i] = Pair{Key(key), strings.TrimSpace(value)}
	}
	return pairs, nil
}

// Key spells a typed key as List does.
func Key(typed string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(typed)), "-", "_")
}

// List returns every setting, in a form that Set reads back.
func List[T any](settings T) []Pair {
	var pairs []Pair
	for _, f := range fields("", reflect.ValueOf(settings)) {
		pairs = append(pairs, Pair{f.key, f.text()})
	}
	return pairs
}

// Set changes settings, and returns an error that names every bad pair.
func Set[T any](settings *T, pairs []Pair) (err error) {
	all := fields("", reflect.ValueOf(settings).Elem())
	seen := map[string]bool{}
	for _, pair := range pairs {
		i := slices.IndexFunc(all, func(f field) bool { return f.key == pair.Key })
		switch {
		case i < 0:
			err = errors.Join(err, unknown(pair.Key, all))
		case seen[pair.Key]:
			err = errors.Join(err, fmt.Errorf("%s is given twice", pair.Key))
		default:
			if failure := all[i].set(pair.Value); failure != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", pair.Key, failure))
			}
		}
		seen[pair.Key] = true
	}
	return err
}

// unknown returns an error that suggests the keys of the same group or name, or else the top-level keys.
func unknown(key string, all []field) error {
	group, _, _ := strings.Cut(key, ".")
	var near, top []string
	for _, f := range all {
		first, _, nested := strings.Cut(f.key, ".")
		if first == group || strings.HasSuffix(f.key, "."+key) {
			near = append(near, f.key)
		}
		if nested {
			first += ".*"
		}
		top = append(top, first)
	}
	if len(near) == 0 {
		near = slices.Compact(top)
	}
	return fmt.Errorf("there is no setting %q: choose from %s", key, strings.Join(near, ", "))
}

type field struct {
	key   string
	value reflect.Value
}

func fields(prefix string, group reflect.Value) (all []field) {
	for i := range group.NumField() {
		name, _, _ := strings.Cut(group.Type().Field(i).Tag.Get("json"), ",")
		switch value := group.Field(i); {
		case name == "" || name == "-":
		case value.Kind() == reflect.Struct:
			all = append(all, fields(prefix+name+".", value)...)
		default:
			all = append(all, field{prefix + name, value})
		}
	}
	return all
}

func (f field) text() string {
	value := reflect.Indirect(f.value)
	if !value.IsValid() {
		return auto
	}
	if list, ok := reflect.TypeAssert[[]string](value); ok {
		return strings.Join(list, ",")
	}
	return fmt.Sprint(value.Interface())
}

func (f field) set(text string) error {
	own, readsItself := reflect.TypeAssert[flag.Value](f.value.Addr())
	switch {
	case f.value.Kind() == reflect.Pointer && strings.EqualFold(text, auto):
		f.value.SetZero()
	case f.value.Kind() == reflect.Pointer:
		f.value.Set(reflect.New(f.value.Type().Elem()))
		return field{f.key, f.value.Elem()}.set(text)
	case readsItself:
		return own.Set(text)
	case f.value.Type() == reflect.TypeFor[[]string]():
		f.value.Set(reflect.ValueOf(strings.Fields(strings.ReplaceAll(text, ",", " "))))
	case f.value.Kind() == reflect.Bool:
		at := slices.Index([]string{"false", "true", "no", "yes", "off", "on"}, strings.ToLower(text))
		if at < 0 {
			return fmt.Errorf("%q is neither true nor false", text)
		}
		f.value.SetBool(at%2 == 1)
	case f.value.CanInt():
		n, err := strconv.ParseInt(text, 10, f.value.Type().Bits())
		if err != nil && strings.HasSuffix(f.key, "_seconds") {
			d, err := time.ParseDuration(text)
			if err != nil || d%time.Second != 0 {
				return fmt.Errorf("%q is neither whole seconds nor a time such as 48h", text)
			}
			n = int64(d / time.Second)
		} else if err != nil {
			return fmt.Errorf("%q is not a whole number", text)
		}
		f.value.SetInt(n)
	case f.value.CanFloat():
		x, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("%q is not a number such as 0.25", text)
		}
		f.value.SetFloat(x)
	default:
		return errors.New("it cannot be set from text")
	}
	return nil
}
