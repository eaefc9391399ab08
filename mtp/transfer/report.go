package transfer

import "github.com/patchbay-host/patchbay/abi"

// State is how far a plan or a transfer has come.
type State string

// A plan is Planning, then Planned or Failed. The rest are a transfer's.
const (
	Planning    State = "planning"
	Planned     State = "planned"
	Pending     State = "pending"
	Queued      State = "queued"
	Running     State = "running"
	Cancelling  State = "cancelling"
	Completed   State = "completed"
	Failed      State = "failed"
	Cancelled   State = "cancelled"
	Interrupted State = "interrupted"
)

// Plan is the catalogue's TransferPlan.
type Plan struct {
	DeviceID             string   `json:"deviceId"`
	ConnectionID         string   `json:"connectionId"`
	StorageID            uint32   `json:"storageId"`
	StorageName          string   `json:"storageName"`
	Direction            string   `json:"direction"`
	Kind                 string   `json:"kind"`
	Source               string   `json:"source"`
	Destination          string   `json:"destination"`
	Verify               string   `json:"verify"`
	Files                int      `json:"fileCount"`
	Folders              int      `json:"folderCount"`
	Size                 int64    `json:"sizeBytes"`
	Free                 *int64   `json:"freeBytes,omitempty"`
	Conflicts            []string `json:"conflicts"`
	Warnings             []string `json:"warnings"`
	RequiresConfirmation bool     `json:"requiresConfirmation"`
	NextAction           string   `json:"nextAction"`
}

// Transfer is the catalogue's type of that name.
type Transfer struct {
	ID             string   `json:"operationId"`
	State          State    `json:"state"`
	Terminal       bool     `json:"terminal"`
	Succeeded      bool     `json:"succeeded"`
	Awaiting       bool     `json:"awaitingUserConfirmation"`
	StartedBy      string   `json:"startedBy"`
	DeviceID       string   `json:"deviceId"`
	DeviceName     string   `json:"deviceName,omitempty"`
	StorageName    string   `json:"storageName,omitempty"`
	Direction      string   `json:"direction"`
	Source         string   `json:"source"`
	Destination    string   `json:"destination"`
	CompletedBytes int64    `json:"completedBytes"`
	TotalBytes     int64    `json:"totalBytes"`
	CompletedFiles int      `json:"completedFiles"`
	TotalFiles     int      `json:"totalFiles"`
	CurrentPath    string   `json:"currentPath,omitempty"`
	Verification   string   `json:"verification,omitempty"`
	Message        string   `json:"message,omitempty"`
	ErrorCode      abi.Code `json:"errorCode,omitempty"`
	CreatedAt      string   `json:"createdAt"`
	UpdatedAt      string   `json:"updatedAt"`
}

// Report is the catalogue's TransferReport.
type Report struct {
	State      State     `json:"state"`
	PlanID     string    `json:"planId"`
	Plan       *Plan     `json:"plan,omitempty"`
	Operation  *Transfer `json:"operation,omitempty"`
	NextAction string    `json:"nextAction"`
}

func (t *Transfer) enter(state State) {
	t.State, t.Awaiting, t.Succeeded = state, state == Pending, state == Completed
	t.Terminal = state == Completed || state == Failed || state == Cancelled || state == Interrupted
}

func (t Transfer) report(planID string) Report {
	poll := "Poll operation.get --operation-id " + t.ID
	next := poll + " until terminal is true; do not submit another write."
	switch {
	case t.Awaiting:
		next = "Ask the user to approve the shown plan with patchbay approvals. " + poll + "; do not submit another write."
	case t.Succeeded:
		next = "Finished. Inspect succeeded, message and verification. completed describes the transfer, not an installation on the console."
	case t.Terminal:
		next = "It did not finish, and will not resume. Show the message, and check the destination before a new plan."
	}
	return Report{State: t.State, PlanID: planID, Operation: &t, NextAction: next}
}
