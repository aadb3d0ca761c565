// Command batchscope is a terminal UI for watching records flow through Apache Kafka.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"batchscope/state"
	"batchscope/themes"
	"batchscope/ui"
	"batchscope/ui/cli"
	"batchscope/views"
)

func main() {
	// A closed pipe then comes as an error, and a command can finish what it must.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	app := cli.App{
		Version: version(), In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv,
		Screen: cli.Screen{Views: ui.ViewNames(), Themes: themes.Set{}.Names(), Check: ui.CheckConfig, Run: runScreen}, ConfigPath: state.UserConfigPath(),
	}
	os.Exit(app.Run(ctx, os.Args[1:]))
}

func runScreen(ctx context.Context, launch cli.Launch) error {
	store := state.UserStore()
	store.Forgetful = launch.NoHistory
	return ui.Run(ctx, ui.Options{
		Cluster: launch.Cluster, Embedded: launch.Embedded, View: views.Name(launch.View), Topic: launch.Topic, Theme: launch.Theme, Store: store,
		Config: launch.Config, Profile: launch.Profile, Warnings: launch.Warnings, Switch: launch.Switch, Workshop: launch.Workshop, Tracer: launch.Tracer,
	}.OnStdio())
}

// release is set when archives are built. Any other build takes its version from git.
var release string

func version() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
