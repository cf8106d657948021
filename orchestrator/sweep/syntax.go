package sweep

import (
	"io/fs"
	"reflect"

	"go.yaml.in/yaml/v3"
)

// ArmSet is a file of built-in arms, which several suites may share.
type ArmSet struct {
	// Name is that of the file, which is arms/NAME.yaml in Files.
	Name  string
	Files fs.FS
	// Placeholders are those that a job fills in besides the usual ones.
	Placeholders []string
	// Timed says that an arm's operations may take the place of its run or its calls.
	Timed bool
	// Checked says that `assay doctor` looks for the tools of these arms.
	Checked bool
}

// Syntax is what reading a sweep needs of a suite's definition, which describes the fields.
type Syntax struct {
	Arms         *ArmSet
	ArmsOptional bool
	Options      any
	Read         func(*Sweep, *Suite) error
}

var syntaxes, armSets = map[string]Syntax{}, map[string]*ArmSet{}

// Register lets sweeps name a suite. Only suites.Register calls it.
func Register(suite string, s Syntax) { syntaxes[suite], armSets[s.Arms.Name] = s, s.Arms }

// undecoded takes any value, and keeps only the text of a scalar.
type undecoded string

// DecodeStrict implements [strict.Decoder].
func (u *undecoded) DecodeStrict(node *yaml.Node, _ func(any) error) error {
	*u = undecoded(node.Value)
	return nil
}

// DecodeStrict implements [strict.Decoder]. It decodes the suite's own options together with the fields that all entries have.
func (e *Suite) DecodeStrict(_ *yaml.Node, decode func(any) error) error {
	type Plain Suite
	var keys map[string]undecoded
	if err := decode(&keys); err != nil {
		return err
	}
	options := syntaxes[string(keys["suite"])].Options
	if options == nil {
		return decode((*Plain)(e))
	}
	defaults := reflect.ValueOf(options).Elem()
	both := reflect.New(reflect.StructOf([]reflect.StructField{
		{Name: "Plain", Type: reflect.TypeFor[Plain](), Anonymous: true}, {Name: "Options", Type: defaults.Type(), Anonymous: true},
	})).Elem()
	both.Field(1).Set(defaults)
	err := decode(both.Addr().Interface())
	*e = Suite(both.Field(0).Interface().(Plain))
	e.Options = both.Field(1).Addr().Interface()
	return err
}
