package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"assay/internal/fault"
	"assay/internal/strict"
)

// suggestOnTypos makes an unknown command or flag an error that names the nearest valid one.
// Left alone, cobra answers an unknown subcommand with help and success.
func suggestOnTypos(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, cmd := range root.Commands() {
		if cmd.Name() == "help" {
			cmd.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		}
		if cmd.HasSubCommands() && !cmd.Runnable() {
			cmd.Args, cmd.RunE = cobra.ArbitraryArgs, helpOrRefuse
		}
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok && errors.As(err, new(*strconv.NumError)) {
			f := invalid.GetFlag()
			_, usage := pflag.UnquoteUsage(f)
			return fmt.Errorf("--%s takes %s, not %q: %s", f.Name, valuesOf(f), invalid.GetValue(), usage)
		}
		unknown, ok := errors.AsType[*pflag.NotExistError](err)
		if !ok || unknown.GetSpecifiedShortnames() != "" {
			return err
		}
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		return fmt.Errorf("%w; %s", err, strict.Suggest("--"+unknown.GetSpecifiedName(), names))
	})
}

// valuesOf says in words what a flag that strconv parses can be.
func valuesOf(f *pflag.Flag) string {
	switch kind := f.Value.Type(); {
	case kind == "bool":
		return "true or false"
	case kind == "uint16":
		return "a whole number from 0 to 65535"
	case strings.HasPrefix(kind, "int"):
		return "a whole number"
	}
	return "a number"
}

// requireFlags names the first required flag that is absent, with what it is for.
func requireFlags(cmd *cobra.Command) (err error) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if _, required := f.Annotations[cobra.BashCompOneRequiredFlag]; required && !f.Changed && err == nil {
			_, usage := pflag.UnquoteUsage(f)
			err = fmt.Errorf("%s needs --%s: %s", cmd.Name(), f.Name, usage)
		}
	})
	return err
}

func helpOrRefuse(group *cobra.Command, args []string) error {
	if len(args) == 0 {
		return group.Help()
	}
	var names []string
	for _, cmd := range group.Commands() {
		names = append(names, cmd.Name())
	}
	return fault.Inputf("unknown command %q for %q; %s", args[0], group.CommandPath(), strict.Suggest(args[0], names))
}
