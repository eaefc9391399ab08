package project

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchbay-host/patchbay/abi"
	"github.com/patchbay-host/patchbay/manifests"
	"github.com/patchbay-host/patchbay/registry"
)

// Which folder a call means. The folders returned here have real paths.

// choose wants one answer from all the scopes that the call may be in.
func (s service) choose(call *registry.Call, projectID string) (Folder, error) {
	scopes := call.Scopes.All()
	chosen, err := s.chooseIn(scopes[0], call.Caller, projectID)
	for _, scope := range scopes[1:] {
		other, otherErr := s.chooseIn(scope, call.Caller, projectID)
		if other.Path != chosen.Path || (err == nil) != (otherErr == nil) {
			return Folder{}, abi.Errorf(abi.PermissionDenied, "the host cannot tell which session or job %s is working for", call.Caller).
				Next("have each hook use its own bridge, and wait only for its own timers and requests before it does")
		}
	}
	return chosen, err
}

func (s service) chooseIn(scope registry.Scope, plugin *registry.Principal, projectID string) (Folder, error) {
	switch {
	case plugin.Confined && !scope.InSession:
		return Folder{}, abi.Errorf(abi.PermissionDenied, "a policy's plugin reaches a project only for a session").Next("do this in a hook that has one")
	case !scope.InSession:
		return s.configured(cmp.Or(projectID, scope.ProjectID))
	case scope.ProjectID == "":
		return s.ofSession(scope, plugin, projectID)
	case projectID != "" && projectID != scope.ProjectID:
		return Folder{}, errOtherProject(projectID)
	}
	return s.configured(scope.ProjectID)
}

// configured returns the default project for "".
func (s service) configured(id string) (Folder, error) {
	var ids []string
	for _, f := range s.Folders {
		if f.ID == cmp.Or(id, f.ID) {
			return s.locate(f)
		}
		ids = append(ids, f.ID)
	}
	return Folder{}, registry.NotFound("project", id).Next("choose one of: %s", strings.Join(ids, ", "))
}

func (s service) ofSession(scope registry.Scope, plugin *registry.Principal, projectID string) (Folder, error) {
	if !filepath.IsAbs(scope.Root) || !filepath.IsAbs(scope.Workspace) {
		return Folder{}, abi.Errorf(abi.OperationUnavailable, "this session has not said which folder it works in")
	}
	workspace, err := s.locate(Folder{Path: scope.Workspace})
	if err != nil {
		return Folder{}, err
	}
	own := s.projectsOf(scope.Root, workspace.Path)
	if plugin.Confined { // its folder may have been unpacked inside a project
		own = slices.DeleteFunc(own, func(f Folder) bool { return !holds(workspace.Path, f.Path) })
	}
	if projectID != "" {
		named := slices.IndexFunc(own, func(f Folder) bool { return f.ID == projectID })
		if named >= 0 {
			return own[named], nil
		}
		return Folder{}, errOtherProject(projectID)
	}
	if same := slices.IndexFunc(own, func(f Folder) bool { return f.Path == workspace.Path }); same >= 0 {
		return own[same], nil
	}
	// No wildcard matches a hidden name, and starting in ~/.ssh must be no way around that.
	isHidden := strings.Contains(s.madeUpPath(workspace.Path), "/.") && !isWorktree(workspace.Path)
	switch granted := plugin.Holds(manifests.SessionGrant); {
	case granted && !isHidden:
		return workspace, nil
	case len(own) > 0:
		return own[0], nil
	case granted:
		return Folder{}, abi.Errorf(abi.PermissionDenied, "this session works in a hidden folder that is neither a repository nor a configured project")
	}
	refusal := plugin.Refusal(manifests.SessionGrant)
	refusal.Message = "this session's workspace is no configured project, and " + refusal.Message
	return Folder{}, refusal
}

// projectsOf returns the configured projects that a session began in, the innermost
// first. A repository inside a project's folder is no part of that project.
func (s service) projectsOf(root, workspace string) (own []Folder) {
	began, err := s.locate(Folder{Path: root})
	if err != nil {
		began.Path = workspace
	}
	for _, f := range s.located() {
		holdsRepository := f.Path != workspace && holds(f.Path, workspace) && isWorktree(workspace)
		if holds(f.Path, began.Path) && !holdsRepository {
			own = append(own, f)
		}
	}
	slices.SortStableFunc(own, func(a, b Folder) int { return len(b.Path) - len(a.Path) })
	return own
}

// located returns the configured projects that are there.
func (s service) located() (folders []Folder) {
	for _, configured := range s.Folders {
		if f, err := s.locate(configured); err == nil {
			folders = append(folders, f)
		}
	}
	return folders
}

func (s service) locate(f Folder) (Folder, error) {
	absolute, err := filepath.Abs(f.Path)
	if err != nil {
		return Folder{}, errNoFolder(f, err)
	}
	if s.StandIn != nil {
		absolute = filepath.Join(s.StandIn.Dir(), absolute)
	}
	real, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return Folder{}, errNoFolder(f, err)
	}
	return Folder{f.ID, real}, nil
}

// madeUpPath is a real path as the stand-in has it, if there is one.
func (s service) madeUpPath(real string) string {
	if s.StandIn == nil {
		return real
	}
	return filepath.Join("/", strings.TrimPrefix(real, s.StandIn.Dir()))
}

func (f Folder) String() string {
	if f.ID == "" {
		return "this session's workspace"
	}
	return "project " + f.ID
}

func holds(folder, name string) bool {
	inside, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(inside)
}

func isWorktree(folder string) bool {
	_, err := os.Lstat(filepath.Join(folder, ".git"))
	return err == nil
}

func errOtherProject(id string) error {
	return abi.Errorf(abi.PermissionDenied, "project %.100q is not this session's, and a session's hook reaches no other", id).Next("leave out projectId")
}
