package tab

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-rod/rod/lib/proto"

	"github.com/verify/verify/internal/browser/chrome"
)

// inputState is what the browser would ask a user, and the answers that steps have given.
type inputState struct {
	answers []Answer
	chooser *FileInput
	dragged *proto.InputDragData // set once the browser has begun a drag of its own
}

// Answer is the reply to a dialog.
type Answer struct {
	Accept bool
	Text   *string // for a prompt, in place of its default
	Step   string  // for the caller
}

// AnswerNext queues the answer to a dialog. Without one, a dialog is accepted.
func (t *Tab) AnswerNext(a Answer) {
	t.locked(func() { t.answers = append(t.answers, a) })
}

// UnusedAnswers returns the answers for which no dialog has come.
func (t *Tab) UnusedAnswers() (unused []Answer) {
	t.locked(func() { unused = slices.Clone(t.answers) })
	return unused
}

func (t *Tab) answerDialog(e proto.PageJavascriptDialogOpening) proto.Request {
	a := Answer{Accept: true}
	if len(t.answers) > 0 {
		a, t.answers = t.answers[0], t.answers[1:]
	}
	return proto.PageHandleJavaScriptDialog{Accept: a.Accept, PromptText: *cmp.Or(a.Text, &e.DefaultPrompt)}
}

// FileInput is an input element that takes files.
type FileInput struct {
	TakesMany bool

	conn    *chrome.Conn
	session proto.TargetSessionID
	node    proto.DOMSetFileInputFiles
}

// Choose gives the input files, by their absolute paths.
func (in *FileInput) Choose(ctx context.Context, paths []string) error {
	request := in.node
	request.Files = paths
	return in.conn.Send(ctx, in.session, request)
}

// FileInput returns the input that prepare in js/steps.js has found.
func (f Frame) FileInput(ctx context.Context, takesMany bool) (*FileInput, error) {
	object, err := f.element(ctx, "fileInput")
	return &FileInput{takesMany, f.tab.Conn, f.target.session, proto.DOMSetFileInputFiles{ObjectID: object}}, err
}

func (t *Tab) onFileChooser(e proto.PageFileChooserOpened, from *target) {
	if e.BackendNodeID != 0 { // showOpenFilePicker has no input
		t.chooser = &FileInput{e.Mode == proto.PageFileChooserOpenedModeSelectMultiple, t.Conn, from.session, proto.DOMSetFileInputFiles{BackendNodeID: e.BackendNodeID}}
	}
}

// TakeChooser returns the input that has opened a file chooser since the last call, or nil.
func (t *Tab) TakeChooser() (in *FileInput) {
	t.locked(func() { in, t.chooser = t.chooser, nil })
	return in
}
