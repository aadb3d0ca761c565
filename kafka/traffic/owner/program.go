package owner

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// runtime describes a program that runs another, which its first operand names.
type runtime struct {
	name *regexp.Regexp
	// valued has the options that take the next argument, and inline those whose argument is code.
	valued, inline []string
}

var runtimes = []runtime{
	{name: regexp.MustCompile(`^javaw?$`), valued: []string{
		"-cp", "-classpath", "--class-path", "-p", "--module-path", "--source",
		"--add-modules", "--add-opens", "--add-exports", "--add-reads", "--patch-module",
	}},
	{name: regexp.MustCompile(`^(?i:python|pypy)[\d.]*w?$`), valued: []string{"-W", "-X"}, inline: []string{"-c"}},
	{
		name:   regexp.MustCompile(`^(node|nodejs|bun|deno)$`),
		valued: []string{"-r", "--require", "--import", "--loader", "--env-file"},
		inline: []string{"-e", "--eval", "-p", "--print", "eval"},
	},
	{name: regexp.MustCompile(`^(ruby|perl)[\d.]*$`), valued: []string{"-I", "-r"}, inline: []string{"-e"}},
	{name: regexp.MustCompile(`^php[\d.]*$`), valued: []string{"-d", "-c"}, inline: []string{"-r"}},
	{name: regexp.MustCompile(`^dotnet$`), valued: []string{"--runtimeconfig", "--depsfile"}},
}

// Many services have a file with one of these names, so the folder or the Java package is added to them.
var commonNames = []string{
	"main", "__main__", "app", "application", "index", "server", "service", "run", "start", "worker", "consumer", "producer",
}

// These folders say nothing about a service.
var buildFolders = []string{"src", "dist", "build", "target", "bin", "lib", "libs", "out", "debug", "release", "exe"}

// programOf names a process by its executable, or by the script, module, jar or class that it runs.
// It never uses the program's own arguments, which may hold secrets.
func programOf(arguments []string, folder string) string {
	// A title may begin with the name and a colon, as in "sshd: ann@pts/0".
	file := strings.TrimSuffix(strings.TrimSuffix(withSlashes(arguments[0]), ":"), ".exe")
	at := slices.IndexFunc(runtimes, func(r runtime) bool { return r.name.MatchString(path.Base(file)) })
	if at < 0 {
		return nameOfFile(file, withSlashes(folder))
	}
	operand := withSlashes(runtimes[at].operand(arguments[1:]))
	switch {
	case operand == "":
		return path.Base(file)
	case at == 0 && !strings.HasSuffix(operand, ".jar") && !strings.HasSuffix(operand, ".java"):
		return nameOfClass(path.Base(operand))
	}
	return nameOfFile(operand, withSlashes(folder))
}

func withSlashes(file string) string { return strings.ReplaceAll(file, `\`, "/") }

// operand returns "" if the code comes from the command line or from standard input.
func (r runtime) operand(arguments []string) string {
	for i := 0; i < len(arguments); i++ {
		switch argument := arguments[i]; {
		case slices.Contains(r.inline, argument) || argument == "-":
			return ""
		case slices.Contains(r.valued, argument):
			i++
		case argument == "run" || argument == "exec" || strings.HasPrefix(argument, "@"):
			// These are subcommands of Bun, Deno and .NET, and Java's files of options.
		case !strings.HasPrefix(argument, "-"):
			return argument
		}
	}
	return ""
}

func isCommon(name string) bool { return slices.Contains(commonNames, strings.ToLower(name)) }

func nameOfClass(class string) string {
	parts := strings.Split(class, ".")
	if last := len(parts) - 1; last > 0 && isCommon(parts[last]) {
		return parts[last-1] + "." + parts[last]
	}
	return parts[len(parts)-1]
}

func nameOfFile(file, workingFolder string) string {
	name := path.Base(file)
	if !isCommon(strings.TrimSuffix(name, path.Ext(name))) {
		return name
	}
	if !path.IsAbs(file) && !strings.Contains(file, ":/") {
		file = path.Join(workingFolder, file)
	}
	for _, folder := range slices.Backward(strings.Split(path.Dir(file), "/")) {
		if folder != "" && folder != "." && !slices.Contains(buildFolders, strings.ToLower(folder)) {
			return folder + "/" + name
		}
	}
	return name
}
