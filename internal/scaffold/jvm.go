package scaffold

import (
	"github.com/verify/verify/internal/scaffold/source"
)

func inspectJVM(f *source.Folder) project {
	if f.Outer != nil {
		return project{} // the outer build runs this module
	}
	tested := f.WithNested().Has("**/src/test/**")
	if f.Has("pom.xml") {
		p := project{label: "Maven", generated: []string{"target/"}}
		p.addTests("maven", wrapperOr(f, "mvnw", "mvn")+" --batch-mode test", tested)
		return p
	}
	p := project{label: "Gradle", generated: []string{".gradle/", "/build/"}}
	p.addTests("gradle", wrapperOr(f, "gradlew", "gradle")+" test --continue", tested)
	return p
}

func wrapperOr(f *source.Folder, script, program string) string {
	if f.Has(script) {
		return "./" + script
	}
	return program
}
