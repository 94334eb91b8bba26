package scaffold

func inspectJVM(f *folder) project {
	if f.outer != nil {
		return project{} // a module, which the outer build runs
	}
	tested := f.whole().has("**/src/test/**")
	if f.has("pom.xml") {
		p := project{label: "Maven", generated: []string{"target/"}}
		p.addTests("maven", f.wrapper("mvnw", "mvn")+" --batch-mode test", tested)
		return p
	}
	p := project{label: "Gradle", generated: []string{".gradle/", "/build/"}}
	p.addTests("gradle", f.wrapper("gradlew", "gradle")+" test --continue", tested)
	return p
}

func (f *folder) wrapper(script, program string) string {
	if f.has(script) {
		return "./" + script
	}
	return program
}
