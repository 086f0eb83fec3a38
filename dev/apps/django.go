package apps

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os/exec"

	"github.com/wayfare-market/wayfare/internal/provision"
)

// DjangoAdmin is Django's administration at /admin/, with only the applications that come with Django. Each station is
// a site, STATION.weather.test, and each crew a group. Each repair is a flat page, a redirect from its code to its
// serial, and a user who is named by the code and has the serial as a last name. Pages and redirects are numbered in
// the order of Data.Repairs. Both accounts are superusers. LookUp takes SQL.
var DjangoAdmin = Product{
	Name: "django-admin",
	install: func(ctx context.Context, progress io.Writer) (string, error) {
		return provision.Python(ctx, progress, "django", "Django==5.2.20", "asgiref==3.14.0", "sqlparse==0.6.1")
	},
	prepare: func(ctx context.Context, in *Installation) (*exec.Cmd, error) {
		if err := in.runPython(ctx, djangoSeed, fmt.Sprintf(djangoSettings, rand.Text())); err != nil {
			return nil, err
		}
		return in.command("python", "manage.py", "runserver", "--noreload", "--insecure", Address(in.Port)), nil
	},
	lookUp: sqliteFile("db.sqlite3"),
}

// djangoSettings are added to those of a new project.
const djangoSettings = `
SECRET_KEY, DEBUG, ALLOWED_HOSTS = %q, False, ["` + host + `"]
INSTALLED_APPS += ["django.contrib.sites", "django.contrib.flatpages", "django.contrib.redirects"]
SITE_ID = 1
# The default hasher takes most of a second for each sign-in, and these passwords guard nothing.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
`

const djangoSeed = `
import os
from django.core.management import call_command
call_command("startproject", "weather", ".")
with open("weather/settings.py", "a") as settings, open("weather/urls.py", "a") as urls:
    settings.write(sys.argv[1])
    urls.write("from django.views.generic import RedirectView\nurlpatterns.append(path('', RedirectView.as_view(url='/admin/')))\n")
os.execv(sys.executable, [sys.executable, "manage.py", "shell", "--command", f"repairs, accounts = {repairs!r}, {accounts!r}" + """
from django.contrib.auth.models import Group, User
from django.contrib.flatpages.models import FlatPage
from django.contrib.redirects.models import Redirect
from django.contrib.sites.models import Site
from django.core.management import call_command
from django.db import transaction
call_command("migrate")
with transaction.atomic():
    for a in accounts:
        User.objects.create_superuser(a["username"], a["username"] + "@weather.test", a["password"])
    for r in repairs:
        site, _ = Site.objects.get_or_create(domain=r["station"] + ".weather.test", name="Kept by " + r["crew"])
        crew, _ = Group.objects.get_or_create(name=r["crew"])
        User.objects.create(username=r["code"], first_name=r["instrument"], last_name=r["serial"]).groups.add(crew)
        FlatPage.objects.create(url="/jobs/" + r["code"] + "/", title=r["title"], content=r["report"]).sites.add(site)
        Redirect.objects.create(site=site, old_path="/" + r["fault"] + "/" + r["code"], new_path="/units/" + r["serial"])
"""])
`
