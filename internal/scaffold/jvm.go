package scaffold

func inspectJVM(f *Folder) project {
	if f.Outer != nil {
		return project{} // the outer build runs this module
	}
	tested := f.WithNested().Has("**/src/test/**")
	if f.Has("pom.xml") {
		p := project{label: "Maven", generated: []string{"target/"}}
		p.addTests("maven", f.wrapperOr("mvnw", "mvn")+" --batch-mode test", tested)
		return p
	}
	p := project{label: "Gradle", generated: []string{".gradle/", "/build/"}}
	p.addTests("gradle", f.wrapperOr("gradlew", "gradle")+" test --continue", tested)
	return p
}

func (f *Folder) wrapperOr(script, program string) string {
	if f.Has(script) {
		return "./" + script
	}
	return program
}
