package console

import (
	"cmp"
	"net/url"

	"github.com/patchbay-host/patchbay/registry/approval"
)

// answer is a request that has been decided, with what came of that.
type answer struct {
	Entry object // of the audit
	// State is a badge's, and Text may say more.
	State, Text string
	Link        string
}

// Answers returns the latest, newest first.
func (v *view) Answers() (answers []answer, _ error) {
	const shown = 8
	list, err := v.Ask("audit.list", "kinds", "approved", "kinds", "denied", "limit", shown)
	if err != nil {
		return nil, err
	}
	for _, entry := range reversed(list["entries"].([]any)) {
		answers = append(answers, v.answerOf(entry.(object)))
	}
	return answers, nil
}

// answerOf asks a job or a transfer how it stands. The audit has the outcome of the rest.
func (v *view) answerOf(entry object) answer {
	kind, subject := approval.Kind(stringOf(entry["action"])), stringOf(entry["subject"])
	a := answer{Entry: entry, State: stringOf(entry["kind"]), Text: stringOf(entry["outcome"]), Link: linkOf(kind, subject)}
	switch {
	case a.State == "denied":
	case entry["failed"] == true:
		a.State = "failed"
	case a.Text != "":
		a.State = "completed"
	case kind == approval.Install && subject != "", kind == approval.Shell:
		a.State = "unfinished"
	case kind == approval.Job:
		job := v.Try("jobs.get", "id", subject)
		a.State, a.Text = cmp.Or(stringOf(job["status"]), a.State), stringOf(job["error"])
	case kind == approval.Transfer:
		transfer, _ := v.Try("operation.get", "operationId", subject)["operation"].(object)
		a.State, a.Text = cmp.Or(stringOf(transfer["state"]), a.State), stringOf(transfer["message"])
	}
	return a
}

func linkOf(kind approval.Kind, subject string) string {
	switch {
	case kind == approval.Policy:
		return "/plugins#policies"
	case subject == "" || kind == approval.Shell:
		return "/upkeep#audit"
	case kind == approval.Install:
		return "/plugins/" + url.PathEscape(subject)
	case kind == approval.Job:
		return "/jobs/" + url.PathEscape(subject)
	case kind == approval.Transfer:
		return "/transfers/" + url.PathEscape(subject)
	case kind == approval.Pairing:
		return "/boards#paired"
	}
	return "/activity"
}
