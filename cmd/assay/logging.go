package main

import (
	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"assay/internal/fault"
)

// registerLogging is for a command that runs unattended, and so prints all its messages through its log.
func (a *app) registerLogging(cmd *cobra.Command) {
	format := cmd.Flags().String("log-format", "text", "the format of the log: `text|json`")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if *format != "text" && *format != "json" {
			return fault.Inputf("--log-format must be text or json, not %q", *format)
		}
		config := zap.NewProductionEncoderConfig()
		config.EncodeTime = zapcore.ISO8601TimeEncoder
		encoder := zapcore.NewConsoleEncoder(config)
		if *format == "json" {
			encoder = zapcore.NewJSONEncoder(config)
		}
		a.log = a.newLog(encoder, zapcore.InfoLevel)
		a.local.Log = a.log
		return nil
	}
}

// terminalLog is the log of every other command.
func (a *app) terminalLog() *zap.Logger {
	config := zap.NewDevelopmentEncoderConfig()
	config.EncodeTime = zapcore.TimeEncoderOfLayout("15:04:05")
	return a.newLog(zapcore.NewConsoleEncoder(config), zapcore.WarnLevel)
}

func (a *app) newLog(encoder zapcore.Encoder, level zapcore.Level) *zap.Logger {
	if a.verbose {
		level = zapcore.DebugLevel
	}
	return zap.New(zapcore.NewCore(encoder, zapcore.AddSync(&a.console), level))
}
